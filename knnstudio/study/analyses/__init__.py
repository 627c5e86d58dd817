"""What is computed from a study: curves, results, comparisons and advice."""
