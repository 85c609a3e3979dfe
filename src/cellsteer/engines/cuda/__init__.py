"""The graphics GPU's engine. Its kernels are Python, which `cupyx.jit` translates.

It does not mix signed variables with unsigned ones, so every shift count is a `uint32`.
"""
