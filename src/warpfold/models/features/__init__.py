"""Estimators on convolution and interval features."""
