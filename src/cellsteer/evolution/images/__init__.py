"""Evolve 3x3 rules that process pictures (Rosin, 2006)."""

from cellsteer.evolution.images.filters import ImageFilter, load_filter
from cellsteer.evolution.images.measures import image_error
from cellsteer.evolution.images.pictures import salt_and_pepper
from cellsteer.evolution.images.training import evolve_filter

__all__ = ["ImageFilter", "evolve_filter", "image_error", "load_filter", "salt_and_pepper"]
