"""Score rules that compute, and evolve them."""

from cellsteer.evolution.evolving import Evolution, evolve
from cellsteer.evolution.found import Found
from cellsteer.evolution.scoring import Score, score
from cellsteer.evolution.tasks import (
    Checkerboard,
    Density,
    Parity,
    Plurality,
    Synchronisation,
    Task,
)

__all__ = [
    "Checkerboard",
    "Density",
    "Evolution",
    "Found",
    "Parity",
    "Plurality",
    "Score",
    "Synchronisation",
    "Task",
    "evolve",
    "score",
]
