"""Triton kernels, imported only where Triton is installed. Shapes are static and nothing waits for the device."""
