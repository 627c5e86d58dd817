"""Distances: their definitions, and what they learn from training rows."""
