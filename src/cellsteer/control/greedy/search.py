"""Choose one step's writes: rank them all, try the best on forecasts, and make those that help."""

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells, Floats, Integers
from cellsteer.base.streams import Keys, draw
from cellsteer.control.greedy.forecasts import WINDOW, Forecasts
from cellsteer.control.greedy.ranking import Ranking

_CELLS_A_STEP, _MOST_ROUNDS = 2**13, 8  # A small world has time for several rounds in a step.
_ENDLESS = 1e6  # Cells that lack for an aim of 0 or 1, where no push is too much.


class Search:
    """Searches in rounds, each of which starts from the cells with the writes made so far."""

    def __init__(self, forecasts: Forecasts) -> None:
        self._forecasts = forecasts
        self._ranking = Ranking(forecasts.world, forecasts.sites, forecasts.region)
        self._rounds = min(max(_CELLS_A_STEP // len(forecasts.region), 1), _MOST_ROUNDS)

    def choose(self, cells: Cells, aim: float, key: Keys, writes: NDArray[np.int64]) -> int:
        """Fill the first rows of (budget, 3) `writes`, to bring the forecast's density to `aim`.

        Return the sign of what still lacks, or 0 if the aim was met as nearly as writes can.
        """
        from cellsteer.control.greedy.kernels import accept

        forecasts, world = self._forecasts, self._forecasts.world
        cells, used, unmet = cells.flatten(), 0, 0
        draws = draw(key, np.arange(self._rounds * (1 + forecasts.samples)))
        for keys in draws.reshape(self._rounds, -1):
            if used == len(writes):
                break
            plain = forecasts.frames(cells[None], keys[1:])[:, 0]
            lacking = (aim - forecasts.densities(plain)) * world.measured
            if aim in (0, 1) and (lacking.any() or forecasts.densities(cells[None]) != aim):
                lacking[:] = _ENDLESS if aim else -_ENDLESS
            if np.abs(lacking).max() < 0.5:
                return 0
            way = 1 if lacking[:WINDOW].sum() > 0 else -1
            sites, values, changes = self._tried(cells, way, plain, keys)
            gains = 2 * (changes * lacking).sum(axis=1) - (changes**2).sum(axis=1)
            order = np.argsort(-gains, kind="stable")[: np.count_nonzero(gains > 0)]
            taken = np.full(forecasts.sides, -1, np.int32)
            chosen = sites[order], values[order], changes[order]
            made = accept(*chosen, lacking, world.rule.radius, taken, cells, writes[used:])
            left = lacking[:WINDOW].mean()
            unmet = int(np.sign(left)) if abs(left) > np.abs(changes).max(initial=0.5) else 0
            used += made
            if not made:
                break
        return unmet

    def _tried(
        self, cells: Cells, way: int, plain: Cells, keys: Keys
    ) -> tuple[Integers, Integers, Floats]:
        """Return promising writes, and what each adds to the count at each time of its window."""
        forecasts = self._forecasts
        sites, values, expected = self._ranking.best(cells, way, 2 * forecasts.tried, keys[:1])
        if not len(sites):
            return sites, values, np.empty((0, len(plain)))
        tried, changes = forecasts.changes(cells, sites, values, plain, keys[1:])
        if forecasts.world.rule.random and forecasts.horizon == WINDOW:
            # So few samples are noisy. The ranking is not, though it looks only one step ahead.
            changes = (changes + expected[tried, None]) / 2
        # What comes after the window is for later writes to correct.
        since = np.arange(len(plain)) - (changes != 0).argmax(axis=1, keepdims=True)
        return sites[tried], values[tried], changes * (since < WINDOW)
