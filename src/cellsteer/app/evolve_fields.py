"""The fields that define a search: its task, its ring or lattice, and its kind of rules."""

from functools import partial
from typing import Any, NamedTuple, get_args

import cellsteer as cs
from cellsteer.app import fields
from cellsteer.app.choices import ParameterFields
from cellsteer.app.wording import reworded
from cellsteer.evolution.found import Method
from cellsteer.evolution.names import TASKS
from cellsteer.evolution.options import checked_start
from cellsteer.evolution.problems import Problem
from cellsteer.rules import Update

SIZES = (9, 299)
SIDES = (5, 25)
_MOST_UPDATES = 180_000  # Of cells, for one start. A generation tries very many starts.
_MOST_RANDOM_UPDATES = 50_000  # With noise or a random order, which are slower.
_ONLY_FOR = {"size": "ring", "radius": "ring", "side": "lattice", "neighbourhood": "lattice"}
WORDS = {
    r"^size=\((\d+), \d+\)": r"A lattice of \1 cells a side",
    r"^size=(\d+)": r"A ring of \1 cells",
    r"size=.* is (a \w+); give .*": r"this search is on \1; change the rule, or Ring or lattice",
    r"size such as \(?(\d+)(, \d+\))?": r"number such as \1",
    r"^states=.* from (\d+) to .*": r"This task needs at least \1 states.",
    r"radius=": "radius ",
    r"on 3x3 cells": "with the Moore neighbourhood",
    r"neighbourhood='von_neumann'": "the von Neumann neighbourhood",
    r"^start has .* elites=(\d+) .*": r"The classic method starts from at most \1 rules.",
    r"^start has .* to ([\d,]+), or .*": r"A search starts from at most \1 rules.",
    r" \(cellsteer\.rules\.NAMES .*": "",
}
"""For `reworded`."""


class Posing(NamedTuple):
    task: "partial[cs.Task]"
    problem: Problem
    options: dict[str, Any]
    """For `Evolution`, as plain data that a script can spell."""


class SearchFields:
    def __init__(self) -> None:
        self._parameters = ParameterFields(TASKS)
        usual = {"the usual": ""}  # None would leave the menu blank.
        neighbourhoods = {"Moore": "moore", "von Neumann": "von_neumann"}
        self.fields = {
            "task": fields.choice("Task", TASKS.names),
            **self._parameters.fields,
            "method": fields.choice("Method", list(get_args(Method))),
            "world": fields.choice("Ring or lattice", ["ring", "lattice"]),
            "size": fields.whole("Cells in the ring", 149, *SIZES),
            "side": fields.whole("Cells a side", 21, *SIDES),
            "radius": fields.choice("Radius", usual | {str(n): n for n in (1, 2, 3, 4)}),
            "neighbourhood": fields.choice("Neighbourhood", usual | neighbourhoods),
            "states": fields.choice("States", usual | {str(n): n for n in (2, 3, 4)}),
            "noise": fields.real("Noise", 0, step=0.001),
            "update": fields.choice("Update order", list(get_args(Update))),
            "start": fields.text("Rules to start from", "", 10_000),
        }
        self.fields["start"].widget.placeholder = "random, or such as gkl phi_par"

    def read(self) -> Posing:
        """Show the fields that apply, and blame each for its own mistakes."""
        own = self.fields
        name, world = own["task"].value, own["world"].value
        self._parameters.show(name)
        for key, only in _ONLY_FOR.items():
            own[key].view.visible = only == world
        with reworded(own["task"]):
            make = self._parameters.maker(name)
            task = make()
        extent, reach = (key for key, only in _ONLY_FOR.items() if only == world)
        size = own[extent].value if world == "ring" else (own[extent].value,) * 2
        random = own["noise"].value or own["update"].value != "parallel"
        with reworded(own[extent], WORDS):
            problem = Problem.checked(task, size, None)
            if problem.posed.cells * problem.steps > (
                _MOST_RANDOM_UPDATES if random else _MOST_UPDATES
            ):
                raise cs.InputError(
                    f"{name} takes {problem.steps:,} steps at this size, which is too slow to watch"
                    f"{' under noise or a random order' if random else ''}; use fewer cells"
                )
        with reworded(own["start"], WORDS):
            start = own["start"].value.split() or None
            checked_start(start, problem)
        options = {"method": own["method"].value, "size": size, "start": start}
        options |= {key: own[key].value or None for key in (reach, "states")}
        for key, usual in ("noise", 0), ("update", "parallel"):
            if start or own[key].value != usual:  # The fields outrank a starting rule's suffixes.
                options[key] = own[key].value
        return Posing(
            make, problem, {k: value for k, value in options.items() if value is not None}
        )
