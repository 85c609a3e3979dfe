"""Plumbing that every layer uses: errors, checks, limits, random streams and files."""
