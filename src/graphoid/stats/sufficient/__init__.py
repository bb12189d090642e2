"""Sufficient statistics, which add up over the parts of a table."""
