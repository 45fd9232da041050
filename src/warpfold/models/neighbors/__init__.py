"""Nearest-neighbour estimators."""
