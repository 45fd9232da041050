"""Simulations with known truth: do intervals hold it, and do tests find only what is there?"""
