"""The ways to step a rule, the fastest first. Each says which rules it supports."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from cellsteer.engines.cpu import bit_sliced, by_rows, general, serial, staged
from cellsteer.engines.cpu.grids import Layout
from cellsteer.jit.compiling import inline_by_class
from cellsteer.rules import Rule

Update: TypeAlias = (
    bit_sliced.Parallel
    | bit_sliced.Perturbed
    | bit_sliced.Probabilistic
    | staged.Staged
    | by_rows.ByRows
    | serial.Serial
    | general.General
)
"""A rule and its update order, as kernels take them. A kernel is compiled for each class."""


class Path(NamedTuple):
    supports: Callable[[Rule], bool]
    prepare: Callable[[Rule, Layout, int], tuple[Update, float]]
    """Return the update, and roughly the seconds that it takes to step so many bytes."""
    extra_bytes: Callable[[Rule, Layout], int]
    """The room that it needs for its own use."""
    bits: bool = False
    """Whether its planes hold bits, and not a byte a cell."""

    def layout(
        self, rule: Rule, shape: tuple[int, ...], periodic: bool, fold: bool, rings: int = 1
    ) -> Layout:
        planes = (rule.states - 1).bit_length() if self.bits else 0
        return Layout.of(shape, rule.radius, periodic, planes, fold, rings)


FAST = (
    Path(bit_sliced.supports, bit_sliced.prepare, bit_sliced.extra_bytes, bits=True),
    Path(staged.supports, staged.prepare, lambda rule, layout: 2 * layout.plane, bits=True),
    Path(by_rows.supports, by_rows.prepare, by_rows.extra_bytes),
    Path(serial.supports_by_code, serial.prepare_by_code, serial.extra_bytes),
)
GENERAL = (
    Path(serial.supports, serial.prepare, serial.extra_bytes),
    Path(lambda rule: True, general.prepare, lambda rule, layout: 0),
)

advance = inline_by_class(
    {
        bit_sliced.Parallel: bit_sliced.advance_parallel,
        bit_sliced.Perturbed: bit_sliced.advance_perturbed,
        bit_sliced.Probabilistic: bit_sliced.advance_probabilistic,
        staged.Staged: staged.advance_staged,
        by_rows.ByRows: by_rows.advance_by_rows,
        serial.Serial: serial.advance_serial,
        general.General: general.advance_general,
    }
)
"""Take a step, given a grid whose halo is filled. Return the grid that holds the new cells."""


@lru_cache(maxsize=1024)
def path_for(rule: Rule) -> Path:
    return next(path for path in FAST + GENERAL if path.supports(rule))
