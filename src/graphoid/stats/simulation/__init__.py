"""Seeded data from known graphs."""
