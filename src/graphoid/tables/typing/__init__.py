"""Deciding what each column is: an amount, a category, or something to set aside."""
