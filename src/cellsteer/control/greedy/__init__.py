"""Agents that see the whole world, and make the writes that do best in a short forecast."""

from cellsteer.control.greedy.controller import Greedy

__all__ = ["Greedy"]
