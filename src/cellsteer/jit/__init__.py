"""What any compiled kernel is made with: decorators, vectors, pointers, threads and a cache.

Importing a module of this package loads Numba, so features import their kernels on first use.
"""
