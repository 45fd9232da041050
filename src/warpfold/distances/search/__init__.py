"""Exact neighbour search and full matrices."""
