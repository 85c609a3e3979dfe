"""The options that describe a world to steer: declared, parsed and shown here alone.

A command takes them all as one parameter, `setting: WorldOptions`, under `@taking_world()`.
"""

import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass, fields, replace
from functools import wraps
from typing import Annotated, Any

from typer import Option

import cellsteer as cs
from cellsteer.base.checks import Cells
from cellsteer.base.errors import InputError
from cellsteer.cli import display, options
from cellsteer.cli.options import WORLD
from cellsteer.cli.parameters import Command, signed
from cellsteer.cli.parsing import parse_shape
from cellsteer.cli.starts import (
    Source,
    choose_boundary,
    choose_mask,
    choose_shares,
    choose_start,
    read_subject,
)
from cellsteer.control.states import parse_state, parse_states
from cellsteer.control.words import choice_label, unusual

_OF_AGENTS = ("actuators", "region", "counted", "written")


def _option(metavar: str, text: str, default: str) -> Any:
    return Option(metavar=metavar, help=text, show_default=default, rich_help_panel=WORLD)


@dataclass(frozen=True)
class WorldOptions:
    shape: options.Shape = None
    density: Annotated[
        float | None,
        _option("FLOAT", "With two states, the counted one's share of a random start.", "0.5"),
    ] = None
    shares: options.Shares = None
    start: options.Start = None
    rules: options.Rules = None
    boundary: options.OwnBoundary = None
    actuators: Annotated[
        str | None,
        _option(
            "MASK",
            "The cells that may be written: edges, inside, edges:2, ranges such as 0,-1 on a ring "
            "or 10:20x30:40 on a lattice, a pattern file, a .npy array or a PNG.",
            "all",
        ),
    ] = None
    region: Annotated[
        str | None,
        _option("MASK", "The cells where the density is measured and a target holds.", "all"),
    ] = None
    counted: Annotated[
        str | None,
        _option("STATE", "The state whose share is the density, by number or by name.", "1"),
    ] = None
    written: Annotated[
        str | None, _option("STATE,...", "The states that may be written.", "all")
    ] = None
    replicas: options.Replicas = None

    def read(self, subject: str, *, default_side: int = 100) -> tuple[cs.World, Cells | None]:
        """Return the world of a RULE or a pattern FILE, and its start unless that is random."""
        return self.world_of(*read_subject(subject, self.start, self.rules), default_side)

    def read_like(
        self, subject: str, usual: cs.World, start: Cells
    ) -> tuple[cs.World, Cells | None]:
        """Do as `read` does, but take what the options leave out from a plan's world and start."""
        rule, source = read_subject(subject, self.start, self.rules)
        sides = _sides(usual)
        if rule.dimensions != len(usual.shape) or (
            self.shape is not None and parse_shape(self.shape, rule.dimensions) != usual.shape
        ):
            raise InputError(
                f"the plan is for {usual.rule.name} on {sides} cells; give such a rule and shape"
            )
        if source is None and self.density is None and self.shares is None:
            source = start
        filled = replace(self, shape=sides, boundary=self.boundary or usual.boundary)
        world, cells = filled.world_of(rule, source)
        kept = (name for name in _OF_AGENTS if getattr(self, name) is None)
        return world.with_changes(**{name: getattr(usual, name) for name in kept}), cells

    def world_of(
        self, rule: cs.Rule, source: Source = None, default_side: int = 100
    ) -> tuple[cs.World, Cells | None]:
        """Do as `read` does, with a rule and a start that have been read."""
        shares = choose_shares(rule, self.shares, self.density, source)
        shape, cells = choose_start(
            rule,
            start=source,
            shape=self.shape,
            density=self.density,
            replicas=self.replicas,
            default_side=default_side,
        )
        world = cs.World(
            rule, shape, self.density, choose_boundary(self.boundary, source), shares=shares
        )
        # The masks come second, when the shape is known to be within the limits.
        more: dict[str, Any] = {
            name: choose_mask(f"--{name}", text, world.shape, self.rules)
            for name, text in (("actuators", self.actuators), ("region", self.region))
            if text is not None
        }
        if self.counted is not None:
            more["counted"] = parse_state(self.counted, rule, "--counted")
        if self.written is not None:
            more["written"] = parse_states(self.written, rule, "--written")
        return world.with_changes(density=self.density, shares=shares, **more), cells

    def words(self, world: cs.World) -> list[str]:
        """Return the options that give another command this world, with a random start."""
        words = ["--shape", _sides(world)]
        given = vars(self) | {"boundary": None if world.boundary == "periodic" else world.boundary}
        for name, value in given.items():
            if value is not None and name not in ("shape", "start", "replicas"):
                words += [f"--{name}", str(value)]
        return words


def taking_world(without: Collection[str] = ()) -> Callable[[Command], Command]:
    """Spread a command's `setting` into the options of `WorldOptions`, less those `without`."""
    spread = [
        inspect.Parameter(
            field.name, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=None, annotation=field.type
        )
        for field in fields(WorldOptions)
        if field.name not in without
    ]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gathered(**arguments: Any) -> None:
            given = {option.name: arguments.pop(option.name) for option in spread}
            command(setting=WorldOptions(**given), **arguments)

        own = [p for p in inspect.signature(command).parameters.values() if p.name != "setting"]
        required = sum(p.default is p.empty and p.kind is p.POSITIONAL_OR_KEYWORD for p in own)
        return signed(gathered, [*own[:required], *spread, *own[required:]])

    return decorate


def world_fields(world: cs.World, replicas: int | None = None) -> dict[str, object]:
    """Describe a world for JSON. `cs.World(**fields["world"])` makes it again."""
    return _lattice(world, replicas).fields() | {"world": world.description()}


def world_facts(world: cs.World, replicas: int | None = None) -> dict[str, object]:
    """Describe a world for a reader, leaving out what goes without saying."""
    return _lattice(world, replicas).facts() | unusual(world)


def strategy_facts(world: cs.World) -> dict[str, object]:
    """Say what a strategy's P(m) is the chance of, unless that is 1 in place of 0."""
    written = choice_label(world)
    return {} if written == "1" else {"P(m)": f"the chance of writing {written}"}


def _sides(world: cs.World) -> str:
    return "x".join(map(str, world.shape))


def _lattice(world: cs.World, replicas: int | None) -> display.Lattice:
    return display.Lattice(world.rule, world.shape, world.boundary, replicas)
