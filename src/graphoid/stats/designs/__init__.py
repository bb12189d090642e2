"""Rows that are not one independent sample: regimes, series, groups and weights."""
