"""A two-state rule becomes a list of gates, and the gates become Python or machine code."""
