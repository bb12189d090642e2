"""Cleaning: scales, outliers, and columns that others determine."""
