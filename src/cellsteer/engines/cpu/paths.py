"""The ways to step a rule, the fastest first. Each says which rules it supports."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from cellsteer.engines.cpu import bit_sliced, general, serial
from cellsteer.engines.cpu.grids import Layout
from cellsteer.jit.compiling import inline_by_class
from cellsteer.rules import Rule

Update: TypeAlias = (
    bit_sliced.Parallel
    | bit_sliced.Mixed
    | bit_sliced.Probabilistic
    | serial.Serial
    | general.General
)
"""A rule and its update order, as kernels take them. A kernel is compiled for each class."""


class Path(NamedTuple):
    supports: Callable[[Rule], bool]
    prepare: Callable[[Rule, Layout, int], tuple[Update, float]]
    """Return the update, and roughly the seconds that it takes to step so many bytes."""
    bits: bool = False
    """Whether its planes hold bits, and not a byte a cell."""
    extra: int = 0
    """Planes for its own use."""
    local: bool = True
    """Whether news travels no further in a step than the rule's radius."""

    def layout(
        self, rule: Rule, shape: tuple[int, ...], periodic: bool, fold: bool, rings: int = 1
    ) -> Layout:
        planes = (rule.states - 1).bit_length() if self.bits else 0
        return Layout.of(shape, rule.radius, periodic, planes, fold, rings)


FAST = (
    Path(bit_sliced.supports, bit_sliced.prepare, True, bit_sliced.EXTRA_PLANES),
    Path(serial.supports_by_code, serial.prepare_by_code, local=False),
)
GENERAL = (
    Path(serial.supports, serial.prepare, local=False),
    Path(lambda rule: True, general.prepare),
)

advance = inline_by_class(
    {
        bit_sliced.Parallel: bit_sliced.advance_parallel,
        bit_sliced.Mixed: bit_sliced.advance_mixed,
        bit_sliced.Probabilistic: bit_sliced.advance_probabilistic,
        serial.Serial: serial.advance_serial,
        general.General: general.advance_general,
    }
)
"""Take a step, given a grid whose halo is filled. Return the grid that holds the new cells."""


@lru_cache(maxsize=1024)
def path_for(rule: Rule) -> Path:
    return next(path for path in FAST + GENERAL if path.supports(rule))
