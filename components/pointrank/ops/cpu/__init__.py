"""Numba kernels. They take float32 and int32, and give the same bits on any number of threads."""
