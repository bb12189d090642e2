"""How much one variable changes another: identification, and then estimation."""
