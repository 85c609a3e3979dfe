"""Rules in a grid: their noise and their models' parameters as axes, and `.rule` files."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from cellsteer.base.parameters import parameters_of
from cellsteer.rules import MODELS, as_rule
from cellsteer.rules.golly import read_rule
from cellsteer.sweeps.experiments import Call
from cellsteer.sweeps.grid import ParameterGrid

RULE_PARAMETERS = (
    "noise",
    *dict.fromkeys(name for model in MODELS.values() for name in parameters_of(model)),
)


def perform_with_rule(
    perform: Callable[..., Any], names: Collection[str], call: Call, /, rule: str, **options: Any
) -> Any:
    """Give the rule those of the options that `names` lists, and `perform` the rest."""
    own = {name: options.pop(name) for name in names if name in options}
    return perform(call, rule=as_rule(rule).with_parameters(**own) if own else rule, **options)


def rule_in(value: Any, folder: Path = Path()) -> Any:
    """Return the rule in a `.rule` file, or any other value as it is."""
    is_file = isinstance(value, str) and value.lower().endswith(".rule")
    return read_rule(folder / value) if is_file else value


def with_rules_read(grid: ParameterGrid) -> ParameterGrid:
    """Put each rule in place of its file, which may change, and which a worker may not have."""
    fixed, vary = dict(grid.fixed), dict(grid.vary)
    if "rule" in fixed:
        fixed["rule"] = rule_in(fixed["rule"])
    elif "rule" in vary:
        vary["rule"] = [*map(rule_in, vary["rule"])]
    else:
        return grid
    return ParameterGrid.checked(fixed, vary, grid.repetitions)
