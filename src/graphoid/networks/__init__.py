"""Bayesian networks with their parameters: fitting them, and asking them "what if?"."""
