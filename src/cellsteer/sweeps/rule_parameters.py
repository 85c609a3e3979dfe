"""Rules in a grid: their noise, order and models' parameters as axes, and `.rule` files."""

from collections.abc import Callable, Collection
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from cellsteer.base.parameters import parameters_of
from cellsteer.rules import MODELS, Rule, Schedule, as_rule
from cellsteer.rules.golly import read_rule
from cellsteer.rules.schedules import as_rule_or_schedule
from cellsteer.sweeps.experiments import Call
from cellsteer.sweeps.grid import ParameterGrid

MODEL_PARAMETERS = (
    *dict.fromkeys(key for model in MODELS.values() for key in parameters_of(model)),
)
RULE_PARAMETERS = ("noise", "update", "update_probability", *MODEL_PARAMETERS)
HOLDING_RULES = ("rule", "start")
_SAMPLES = 512  # Neighbourhoods on which a symmetry is tried.
_MOST_CELLS = 2**22


def perform_with_rule(
    perform: Callable[..., Any], names: Collection[str], call: Call, /, rule: str, **options: Any
) -> Any:
    """Give the rule those of the options that `names` lists, and `perform` the rest."""
    own = {name: options.pop(name) for name in names if name in options}
    given = as_rule_or_schedule(rule)
    if isinstance(given, Rule):
        return perform(call, rule=_changed(given, **own), **options)
    turns = zip_longest((_changed(each, **own) for each in given.rules), given.counts)
    return perform(call, rule=Schedule(turns), **options)


def _changed(
    rule: Rule, /, update: Any = None, update_probability: float | None = None, **parameters: Any
) -> Rule:
    rule = rule.with_parameters(**parameters) if parameters else rule
    if update or update_probability is not None:
        return rule.with_update(update or "mixed", update_probability)
    return rule


def main_result_of_run(grid: ParameterGrid) -> str:
    """Choose a column whose mean shows what the grid's rules do.

    The density lumps many states together. Under a random rule that treats 0 and 1 alike, runs
    order in opposite ways, and its mean is a half whatever happens.
    """
    rules = [*map(as_rule, grid.vary.get("rule") or [grid.fixed["rule"]])]
    if any(rule.states > 2 for rule in rules):
        return "mean_share_1"
    noisy = "noise" in grid.fixed | grid.vary
    if all((noisy or rule.noise or rule.probabilistic) and _is_symmetric(rule) for rule in rules):
        return "order"
    return "final_density"


def _is_symmetric(rule: Rule) -> bool:
    rng, transition = np.random.default_rng(0), rule.transition
    cells = len(rule.neighbourhood) + 1
    samples = min(_SAMPLES, _MOST_CELLS // cells)
    blocks = (rng.random((cells, samples)) < rng.random(samples)).astype(np.uint8)
    plain, swapped = (
        transition.outputs(transition.outcomes_for(each[0], each[1:]))
        for each in (blocks, 1 - blocks)
    )
    return np.allclose(plain + swapped, 1)


def rule_in(value: Any, folder: Path = Path()) -> Any:
    """Return the rule in a `.rule` file, also within a list, or any other value as it is."""
    if isinstance(value, list):
        return [rule_in(item, folder) for item in value]
    is_file = isinstance(value, str) and value.lower().endswith(".rule")
    return read_rule(folder / value) if is_file else value


def with_rules_read(grid: ParameterGrid) -> ParameterGrid:
    """Put each rule in place of its file, which may change, and which a worker may not have."""
    fixed, vary = (
        {name: rule_in(value) if name in HOLDING_RULES else value for name, value in table.items()}
        for table in (grid.fixed, grid.vary)
    )
    return ParameterGrid.checked(fixed, vary, grid.repetitions)
