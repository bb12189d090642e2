"""From a table's statistics to a graph of each structure, with its evidence and notes."""
