"""Find the periodic backgrounds that a rule keeps."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells
from cellsteer.rules import Rule
from cellsteer.simulation.runs import history

STRETCH = 32  # Cells. Noise hardly ever repeats itself for so long.
MAX_SPATIAL_PERIOD = STRETCH // 2
MAX_TEMPORAL_PERIOD = 256
_MIN_WINDOW = 7  # Narrower windows find scraps of domain inside particles.
_MIN_SHARE = 0.001
_ROW_STRIDE = 5  # Neighbouring rows tell much the same.
_NAMED_TILES = 2


@dataclass(frozen=True)
class Domain:
    """A pattern that repeats in space, and that the rule brings back in time."""

    tiles: tuple[str, ...]
    """The repeating units that it goes through, in order, each in its smallest rotation."""
    temporal_period: int
    """The steps after which every cell is as it was."""
    share: float = field(default=0.0, compare=False)
    """The share of the diagrams' stretches of 32 cells that lay wholly in it."""

    @property
    def tile(self) -> str:
        return self.tiles[0]

    @property
    def spatial_period(self) -> int:
        return len(self.tile)

    @property
    def name(self) -> str:
        """Such as `0*`, `(01)*`, or `0*/1*` for tiles that take turns."""
        names = [f"{tile}*" if len(tile) == 1 else f"({tile})*" for tile in self.tiles]
        return "/".join(names if len(names) <= _NAMED_TILES else [names[0], "..."])

    @property
    def window(self) -> int:
        """The fewest cells by which it is recognised."""
        return max(_MIN_WINDOW, self.spatial_period + 1) | 1

    def __str__(self) -> str:
        return self.name

    def windows(self, width: int) -> list[int]:
        """Return the code of the `width` cells that start at each place of each tile."""
        return [
            int((turned * width)[:width], 2) for tile in self.tiles for turned in _rotations(tile)
        ]


def find_domains(rule: Rule, diagrams: Cells) -> tuple[Domain, ...]:
    """Return the domains that are common in `diagrams`, simplest first."""
    stretches = window_codes(diagrams[::-_ROW_STRIDE], STRETCH).ravel()
    tiles = _periodic_tiles(stretches)
    found = []
    while tiles:
        tile, count = tiles.popitem()
        if domain := domain_of(rule, tile):
            count += sum(tiles.pop(other, 0) for other in domain.tiles)
            found.append(replace(domain, share=count / stretches.size))
    kept: list[Domain] = []
    for domain in sorted(found, key=lambda domain: -domain.share):
        if domain.share >= _MIN_SHARE and not any(_is_crystal(domain, other) for other in kept):
            kept.append(domain)
    return tuple(sorted(kept, key=lambda domain: (domain.spatial_period, domain.tile)))


def domain_of(rule: Rule, tile: str) -> Domain | None:
    """Run a tile on a ring of its own length, and return its domain if it comes back."""
    rows = history(rule, [int(cell) for cell in tile], MAX_TEMPORAL_PERIOD, threads=1)
    (returns,) = np.nonzero((rows[1:] == rows[0]).all(axis=1))
    if not returns.size:
        return None
    period = int(returns[0]) + 1
    tiles = list(dict.fromkeys(min(_rotations("".join(map(str, row)))) for row in rows[:period]))
    first = tiles.index(min(tiles))
    return Domain((*tiles[first:], *tiles[:first]), period)


def window_codes(rings: Cells, width: int) -> NDArray[np.unsignedinteger[Any]]:
    """Return, for each cell, the `width` cells around it as a binary number."""
    size = rings.shape[-1]
    wrapped = rings.take(np.arange(size + width - 1) - width // 2, axis=-1, mode="wrap")
    codes = np.zeros(rings.shape, np.min_scalar_type(2**width - 1))
    for offset in range(width):
        codes += codes
        codes |= wrapped[..., offset : offset + size]
    return codes


def _periodic_tiles(stretches: NDArray[np.unsignedinteger[Any]]) -> Counter[str]:
    """Count the periodic stretches by their shortest tile."""
    codes, counts = np.unique(stretches, return_counts=True)
    tiles: Counter[str] = Counter()
    for period in range(1, MAX_SPATIAL_PERIOD + 1):
        repeats = codes >> period == codes % 2 ** (STRETCH - period)
        for code, count in zip(codes[repeats].tolist(), counts[repeats].tolist(), strict=True):
            tiles[min(_rotations(f"{code % 2**period:0{period}b}"))] += count
        codes, counts = codes[~repeats], counts[~repeats]
    return tiles


def _is_crystal(candidate: Domain, commoner: Domain) -> bool:
    """Tell whether `candidate` is just evenly spaced particles, with `commoner` between them."""
    width = commoner.window
    return not set(candidate.windows(width)).isdisjoint(commoner.windows(width))


def _rotations(tile: str) -> list[str]:
    return [tile[start:] + tile[:start] for start in range(len(tile))]
