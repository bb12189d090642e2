"""Learning and checking where the rows have regimes or times."""
