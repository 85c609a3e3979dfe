"""Refuse, by name, the rules that a feature does not cover."""

from cellsteer.base.errors import InputError
from cellsteer.rules.forms import SMALL_RADIUS
from cellsteer.rules.rule import Rule, RuleLike, as_rule

_DIMENSIONS = {1: "one-dimensional", 2: "two-dimensional"}
_EXAMPLES = {1: "gkl or W110", 2: "B3/S23"}


def covered(
    given: RuleLike,
    feature: str,
    *,
    dimensions: int,
    random: bool = False,
    radius: int | None = None,
) -> Rule:
    """Return the rule if it has two states and a small radius, and draws numbers only if `random`.

    Its `table` then has every case. That of a random rule leaves out the noise and the order.
    `radius` is the widest that the feature takes, by default that of the engines' circuits.
    """
    rule, radius = as_rule(given), radius or SMALL_RADIUS[dimensions]
    traits = {
        f"is {_DIMENSIONS[rule.dimensions]}": rule.dimensions != dimensions,
        f"has {rule.states} states": rule.states > 2,
        f"has a radius of {rule.radius}": rule.radius > max(radius, SMALL_RADIUS[rule.dimensions]),
        "has chances": rule.probabilistic and not random,
        "has noise": rule.noise > 0 and not random,
        f"has {rule.update} update": rule.update != "parallel" and not random,
    }
    if uncovered := [trait for trait, holds in traits.items() if holds]:
        raise InputError(
            f"{feature} does not cover {rule.name}, which {' and '.join(uncovered)}; use a "
            f"{_DIMENSIONS[dimensions]} rule of two states and radius {'up to ' * (radius > 1)}"
            f"{radius}{'' if random else ' that draws no random numbers'}, "
            f"such as {_EXAMPLES[dimensions]}"
        )
    return rule
