"""Splits, cross-validation, scores and the baselines."""
