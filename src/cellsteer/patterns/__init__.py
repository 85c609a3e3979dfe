"""Pattern files: live cells with a rule and a surface, as Golly and LifeWiki keep them."""

from cellsteer.patterns.drawings import Box
from cellsteer.patterns.pattern import Embedding, Pattern, read_pattern
from cellsteer.patterns.surfaces import Surface

__all__ = ["Box", "Embedding", "Pattern", "Surface", "read_pattern"]
