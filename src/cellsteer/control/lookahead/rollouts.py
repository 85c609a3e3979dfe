"""What a flip of the middle cell of a 7x7 view does to the population, a few steps on.

The view is set into tiles of 16x16 cells, four abreast on a torus, each with its own guess at the
cells outside. The torus runs twice, with and without the flips, on the rule's usual stepper.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells, Floats, Mask
from cellsteer.base.streams import draw
from cellsteer.circuits.compiling import Stepper, own_stepper
from cellsteer.circuits.steppers import call_stepper
from cellsteer.control.lookahead.agents import VIEW
from cellsteer.jit.compiling import inline, kernel
from cellsteer.jit.pointers import address_of, aligned, pointer_to, shifted
from cellsteer.jit.words import LANE_BITS, LANES, count_bits, load, store
from cellsteer.rules import Rule

Lanes = NDArray[np.uint64]

SAMPLES_SHAPE = (256, LANE_BITS, LANE_BITS)

_TILE, _ABREAST = 16, 4
_FIRST, _MIDDLE, _END = 4, 4 + VIEW // 2, 4 + VIEW  # Of the view, within its tile.
_EACH_TILE = np.uint64(0x0001_0001_0001_0001)
_INSIDE_RIM = np.uint64(((1 << VIEW - 2) - 1) << _FIRST + 1)
# Above, below, left and right of the view: the rows of a tile, and the bits in each.
_SURROUNDINGS = (
    (0, _FIRST, (1 << _TILE) - 1),
    (_END, _TILE, (1 << _TILE) - 1),
    (_FIRST, _END, (1 << _FIRST) - 1),
    (_FIRST, _END, (1 << _TILE) - (1 << _END)),
)
_MOST_GUESSES = 64
_APART = _TILE * _MOST_GUESSES // _ABREAST + 2 * LANES  # Lanes between copies of the torus.
_EDGE_DEPTH = 3
_MIDDLE_OUT = (3, 2, 4, 1, 5, 0, 6)
_CORNERS = LANE_BITS - _TILE + 1  # The places for a tile along one side of a picture.
_PLACE_BITS = 20  # Number the cells of the samples.
_EVERYWHERE = np.empty((0, 0, VIEW, VIEW), np.bool_)


class Samples(NamedTuple):
    """Pictures of a rule at work, from which to borrow the surroundings of a view."""

    rows: Lanes
    edges: Lanes
    """For each side, sorted: the edge of a view, then random bits, then its tile's place."""

    @classmethod
    def of(cls, pictures: Cells) -> "Samples":
        """Index `pictures`, which have `SAMPLES_SHAPE`."""
        index = np.empty((len(_SURROUNDINGS), len(pictures) * _CORNERS**2), np.uint64)
        _fill_index(pictures, index)
        index.sort()
        return cls(np.packbits(pictures, bitorder="little").view(np.uint64), index)


class _Torus(NamedTuple):
    stepper: Stepper
    scratch: Lanes
    start: Lanes  # A lane a row.
    region: Lanes


class Rollouts:
    """Simulates views under one deterministic rule, and weighs the populations after each step."""

    def __init__(
        self,
        rule: Rule,
        weights: tuple[int, ...],
        guesses: int,
        samples: Samples,
        pair_worth: float = 0.0,
    ) -> None:
        """Take a multiple of four guesses from the samples; with none, a view's rim holds still.

        Each pair of live cells that touch after the last step counts as `pair_worth` more cells.
        """
        height = _TILE * max(1, guesses // _ABREAST)
        torus = _Torus(
            own_stepper(rule, east=8 * _APART),
            np.empty(4 * _APART + LANES, np.uint64),
            np.empty(height, np.uint64),
            np.full(height, ~np.uint64(0)),
        )
        scoring = np.array(weights), float(pair_worth)
        self._arguments = torus, rule.table.astype(np.uint8), *scoring, guesses, samples

    def growth(self, views: Cells, inside: Mask | None, wanted: Mask, step: int) -> Floats:
        """Return, where `wanted`, the weighted mean of the cells that a flip adds to the region.

        That is the cells `inside`, continued outward from the view's rim, or else all.
        """
        growth = np.zeros(wanted.shape)
        inside = _EVERYWHERE if inside is None else np.ascontiguousarray(inside)
        _predict(*self._arguments, views, inside, wanted, step, growth)
        return growth


@kernel
def _fill_index(pictures: Cells, index: Lanes) -> None:
    for number in range(index.shape[1]):
        picture, corner = divmod(number, _CORNERS**2)
        y, x = divmod(corner, _CORNERS)
        view = pictures[picture, y + _FIRST : y + _END, x + _FIRST : x + _END]
        place = np.uint64((picture * LANE_BITS + y) * LANE_BITS + x)
        # The shuffle keeps the tiles of one picture from sorting next to each other.
        shuffle = draw(place, 0) >> np.uint64(LANE_BITS - _PLACE_BITS) << np.uint64(_PLACE_BITS)
        for side in range(len(index)):
            index[side, number] = _entry(_edge(view, side)) | shuffle | place


@inline
def _edge(view: Cells, side: int) -> int:
    """Spell the cells along one side, those that tell most about the surroundings first."""
    code = 0
    for depth in range(_EDGE_DEPTH):
        line = VIEW - 1 - depth if side % 2 else depth
        for along in _MIDDLE_OUT:
            code = 2 * code + (view[line, along] if side < 2 else view[along, line])
    return code


@inline
def _entry(edge: int) -> Any:
    return np.uint64(edge << 2 * _PLACE_BITS)


@kernel
def _predict(
    torus: _Torus,
    table: Cells,
    weights: NDArray[np.int64],
    pair_worth: float,
    guesses: int,
    samples: Samples,
    views: Cells,
    inside: Mask,
    wanted: Mask,
    step: int,
    growth: Floats,
) -> None:
    start, tiles = torus.start, _EACH_TILE if guesses else np.uint64(1)
    for replica, write in np.ndindex(wanted.shape):
        view = views[replica, write]
        if not wanted[replica, write] or _fades(table, view):
            continue
        _lay_view(start, view, tiles)
        if inside.size:
            _lay_region(torus.region, inside[replica, write], tiles)
        if guesses:
            _lay_surroundings(start, view, samples, draw(np.uint64(step), write))
        kept = _future(torus, weights, pair_worth, guesses == 0)
        for top in range(0, len(start), _TILE):
            start[top + _MIDDLE] ^= tiles << np.uint64(_MIDDLE)
        flipped = _future(torus, weights, pair_worth, guesses == 0)
        growth[replica, write] = (flipped - kept) / (max(guesses, 1) * weights.sum())


@inline
def _fades(table: Cells, view: Cells) -> bool:
    """Say whether the flip leaves no trace after one step, as it often does in a sparse world."""
    for place in range(9):
        top, left, code = VIEW // 2 - place // 3, VIEW // 2 - place % 3, 0
        for cell in range(9):
            code = 2 * code + view[top + cell // 3, left + cell % 3]
        if table[code] != table[code ^ 256 >> place]:
            return False
    return True


@inline
def _lay_view(start: Lanes, view: Cells, tiles: Any) -> None:
    for y in range(_TILE):
        row = np.uint64(0)
        for x in range(VIEW if _FIRST <= y < _END else 0):
            row |= np.uint64(view[y - _FIRST, x]) << np.uint64(_FIRST + x)
        for top in range(0, len(start), _TILE):
            start[top + y] = row * tiles


@inline
def _lay_region(region: Lanes, inside: Mask, tiles: Any) -> None:
    for y in range(_TILE):
        row = np.uint64(0)
        for x in range(_TILE):
            nearest = inside[min(max(y - _FIRST, 0), VIEW - 1), min(max(x - _FIRST, 0), VIEW - 1)]
            row |= np.uint64(nearest) << np.uint64(x)
        for top in range(0, len(region), _TILE):
            region[top + y] = row * tiles


@inline
def _lay_surroundings(start: Lanes, view: Cells, samples: Samples, origin: Any) -> None:
    """Continue each side as the samples do at places with the same edge, or the nearest."""
    guesses = len(start) // _TILE * _ABREAST
    for side in range(len(_SURROUNDINGS)):
        first_row, end_row, bits = _SURROUNDINGS[side]
        entries, edge = samples.edges[side], _edge(view, side)
        low = np.searchsorted(entries, _entry(edge))
        spare = np.searchsorted(entries, _entry(edge + 1)) - low - guesses
        chance = np.int64(draw(origin, side) >> np.uint64(1))
        first = low + (chance % (spare + 1) if spare >= 0 else spare // 2)
        first = min(max(first, 0), len(entries) - guesses)
        for guess in range(guesses):
            y, x = divmod(np.int64(entries[first + guess]) % (1 << _PLACE_BITS), LANE_BITS)
            top, left = guess // _ABREAST * _TILE, guess % _ABREAST * _TILE
            for row in range(first_row, end_row):
                cells = samples.rows[np.uint64(y + row)] >> np.uint64(x) & np.uint64(bits)
                start[np.uint64(top + row)] |= cells << np.uint64(left)


@inline
def _future(torus: _Torus, weights: NDArray[np.int64], pair_worth: float, still: bool) -> Any:
    """Return the weighted sum of the populations that follow the start, with its last pairs.

    The stepper finds a cell's neighbours in the same bit of other bytes. So the rows lie between
    two copies, rotated by one bit each way.
    """
    stepper, scratch, start, region = torus
    room, height, total, pairs = shifted(aligned(scratch), LANES), len(start), 0, 0
    west, middle, east = room, shifted(room, _APART), shifted(room, 2 * _APART)
    cells, source = shifted(room, 3 * _APART), pointer_to(start)
    for weight in weights:
        for y in range(0, height, LANES):
            rows = load(source, y)
            store(west, y, rows << 1 | rows >> 63)
            store(middle, y, rows)
            store(east, y, rows >> 1 | rows << 63)
        for copy in west, middle, east:
            copy[-1], copy[height] = copy[height - 1], copy[0]
        addresses = address_of(middle), address_of(cells)
        call_stepper(stepper.address, pointer_to(stepper.data), *addresses, 1, 8 * height, 8)
        for y in range(height if still else 0):
            free = _INSIDE_RIM if _FIRST < y < _END - 1 else np.uint64(0)
            cells[y] = cells[y] & free | start[y] & ~free
        for y in range(height if weight else 0):
            total += weight * count_bits(cells[y] & region[y])
        source = cells
    for y in range(height - 1 if pair_worth else 0):
        row, below, one = cells[y], cells[y + 1], np.uint64(1)
        for beside in row >> one, below << one, below, below >> one:
            pairs += count_bits(row & beside & region[y])
    return total + pair_worth * pairs * weights.sum()
