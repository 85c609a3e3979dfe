"""Agents that land at random, and simulate their view before they write."""

from cellsteer.control.lookahead.controller import Lookahead

__all__ = ["Lookahead"]
