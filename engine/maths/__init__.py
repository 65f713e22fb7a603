"""Losses, activations and formulas: each value beside its derivative."""
