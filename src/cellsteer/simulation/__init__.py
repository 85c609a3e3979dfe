"""Checked calls of the engine: random starts, runs, and runs with their measurements."""
