"""Experiments on the theory, one package each. `registry` lists them."""
