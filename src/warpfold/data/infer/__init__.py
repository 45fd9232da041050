"""Guessing how a source is laid out."""
