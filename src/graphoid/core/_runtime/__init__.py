"""Compiled kernels, threads, memory and progress."""
