"""Channels, time steps, gaps and windows."""
