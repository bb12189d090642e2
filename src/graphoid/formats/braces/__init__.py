"""DOT and dagitty, the two languages that write a graph in braces."""
