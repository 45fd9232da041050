"""Estimators, the catalogue of named models, and model files."""
