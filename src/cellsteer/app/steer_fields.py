"""The fields of a world to steer, and what the board shows of its masks."""

from collections.abc import Iterator
from typing import Any

import numpy as np

import cellsteer as cs
from cellsteer.app import fields
from cellsteer.app.board import Shape
from cellsteer.app.fields import Field
from cellsteer.app.scripts import spelled
from cellsteer.app.wording import reworded
from cellsteer.base.checks import Mask

MAX_SIDE = 128

_ACTUATORS, _UNMEASURED = "rgba(238, 119, 51, 0.4)", "rgba(154, 161, 177, 0.45)"


class WorldFields:
    def __init__(self) -> None:
        self.fields = {
            "rule": fields.text("Rule (I keeps every cell)", "I"),
            "size": fields.whole("Cells a side", 64, 8, MAX_SIDE),
            "actuators": _optional("Cells that may be written", "all, or edges, or 0:8x0:8"),
            "region": _optional("Cells that count", "all, or inside, or 0:8x0:8"),
            "counted": _optional("State that counts", "1"),
            "written": _optional("States that may be written", "all, or such as 0, 2"),
        }

    def read(self) -> tuple[cs.World, str]:
        """Return the world and its code. A mistake is shown at the field that has it."""
        with self.fields["rule"].blamed():
            rule = cs.Rule.parse(self.fields["rule"].value)
        world = cs.World(rule, (self.fields["size"].value,) * rule.dimensions)
        given: dict[str, Any] = {}
        for name in "actuators", "region", "counted", "written":
            if text := self.fields[name].value.strip():
                with reworded(self.fields[name], {f"^{name}=": ""}):
                    world, given[name] = world.with_changes(**{name: text}), text
        arguments = filter(None, [repr(str(rule)), str(world.shape), spelled(given)])
        return world, f"cs.World({', '.join(arguments)})"


def _optional(label: str, hint: str) -> Field:
    field = fields.text(label, "")
    field.widget.placeholder = hint
    return field


def mask_shapes(world: cs.World, rows: int) -> Iterator[Shape]:
    """Tint the actuators, and grey what lies outside the region. A ring's diagram has `rows`."""
    height = rows if len(world.shape) == 1 else 1
    if world.region is not None:
        yield Shape(_path(~world.region, height), _UNMEASURED)
    if world.actuators is not None:
        yield Shape(_path(world.actuators, height), _ACTUATORS)


def _path(mask: Mask, height: int) -> str:
    """Return a rectangle for each run of marked cells."""
    rows, columns = np.diff(np.atleast_2d(mask), prepend=False, append=False).nonzero()
    runs = zip(rows[::2], columns[::2], columns[1::2], strict=True)
    return "".join(f"M{left} {y}H{right}v{height}H{left}z" for y, left, right in runs)
