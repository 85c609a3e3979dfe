"""The fast path for rules such as Generations and WireWorld, on planes of bits.

Their neighbours matter only through a two-state rule: of which cells are **active**. So a step has
three stages: mark the active cells, run that rule's circuit on them, and give each cell the next
state for its own state and that answer.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellsteer.base.checks import Cells
from cellsteer.circuits.compiling import mapper_for, seconds_a_byte, stepper_for
from cellsteer.circuits.families import Family
from cellsteer.circuits.steppers import MAPPED_PLANES, call_stepper
from cellsteer.engines.cpu.grids import Grid, Layout, swapped
from cellsteer.jit.pointers import pointer_to
from cellsteer.rules import Rule, forms
from cellsteer.rules.forms import SMALL_RADIUS
from cellsteer.rules.rule import assemble
from cellsteer.rules.transitions import Lookup


class Stages(NamedTuple):
    active: Cells  # By state.
    rule: Rule
    following: Cells  # By state and answer.


class Staged(NamedTuple):
    marker: int
    stepper: int
    data: NDArray[np.int64]
    follower: int


def supports(rule: Rule) -> bool:
    narrow = rule.states <= 2**MAPPED_PLANES and rule.radius <= SMALL_RADIUS[rule.dimensions]
    return narrow and not rule.random and stages_of(rule) is not None


@lru_cache(maxsize=256)
def stages_of(rule: Rule) -> Stages | None:
    transition = rule.transition
    if (
        not isinstance(transition, Lookup)
        or (active := transition.shared_values) is None
        or active.max() != 1
    ):
        return None
    rows = transition.rows()
    changed = rows != rows[:, :1]
    following = np.stack([rows[:, 0], rows[np.arange(len(rows)), changed.argmax(axis=1)]], axis=1)
    answers = np.array([changed[active == each].any(axis=0) for each in (0, 1)], np.uint8)
    if (np.take_along_axis(following, answers[active], axis=1) != rows).any():
        return None
    binary = transition.of_two_states(answers.ravel())
    return Stages(
        active.astype(np.uint8), assemble(forms.settled(rule.neighbourhood, binary)), following
    )


def prepare(rule: Rule, layout: Layout, size: int) -> tuple[Staged, float]:
    stages = stages_of(rule)
    assert stages is not None
    seconds = size * seconds_a_byte(Family.of(stages.rule))
    marker = mapper_for(np.stack([stages.active] * 2, axis=1), outputs=1)
    follower = mapper_for(stages.following, outputs=layout.planes)
    return Staged(marker, *stepper_for(stages.rule, seconds), follower), 2 * seconds


def advance_staged(update: Staged, grid: Grid, step: int) -> Grid:
    layout, data = grid.layout, pointer_to(update.data)
    active, answers, before = grid.extra, grid.extra + layout.plane, layout.origin
    call_stepper(
        update.marker, data, grid.cells - before, active - before, 0, layout.plane, layout.plane
    )
    call_stepper(update.stepper, data, active, answers, layout.rows, layout.columns, layout.pitch)
    size = layout.rows * layout.pitch
    call_stepper(update.follower, data, grid.cells, grid.spare, answers, size, layout.plane)
    return swapped(grid)
