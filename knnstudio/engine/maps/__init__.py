"""Predictions over a plane or a line, and the contours drawn on them."""
