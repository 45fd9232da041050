"""Elastic distances on an NVIDIA GPU, one pair of series in each thread.

`sweep` runs the cell rules of `kernels.elastic`, with the `operations` of this back end. `screen`
bounds and lists pairs, and `card` holds memory and launches kernels. Ranking stays on the host.
"""
