"""Background knowledge: as rules for the search, and as the only source of a graph."""
