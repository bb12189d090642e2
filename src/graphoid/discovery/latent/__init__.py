"""Graphs with hidden variables."""
