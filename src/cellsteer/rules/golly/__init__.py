"""Golly's `.rule` files."""

from cellsteer.rules.golly.files import parse_rule, read_rule

__all__ = ["parse_rule", "read_rule"]
