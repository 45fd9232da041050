"""Preparation steps: transformers that speak in seconds, hertz or wavelengths.

Each module is imported on first use, since `scipy.signal` is slow to load.
"""
