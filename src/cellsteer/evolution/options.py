"""Check which rules a user asks to search, and which to start from."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias, TypeVar

import numpy as np

from cellsteer.base.checks import Cells, real_number, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_STATES
from cellsteer.engines.trials import MAX_TABLE_PLACES, MAX_TABLE_STATES, is_tabled
from cellsteer.evolution.found import Found
from cellsteer.evolution.problems import Problem
from cellsteer.evolution.symmetries import stated_symmetries
from cellsteer.rules import Rule, RuleLike, Update, as_rule, neighbourhoods, updates
from cellsteer.rules.forms import arrangements
from cellsteer.rules.neighbourhoods import NeighbourhoodLike
from cellsteer.rules.spaces import RuleSpace

StartLike: TypeAlias = RuleLike | Iterable[RuleLike] | Found | None
Trait = TypeVar("Trait")

MAX_START_RULES = 1000


def checked_start(start: StartLike, problem: Problem) -> tuple[Rule, ...]:
    if start is None:
        return ()
    if isinstance(start, Found):
        start = start.best
    single = isinstance(start, str) or not isinstance(start, Iterable)
    rules = tuple(map(as_rule, [start] if single else start))  # type: ignore[arg-type]
    if not 1 <= len(rules) <= MAX_START_RULES:
        raise InputError(
            f"start has {len(rules):,} rules; give from 1 to {MAX_START_RULES:,}, or leave it out "
            "to begin from random ones"
        )
    for rule in rules:
        problem.require_fit(rule)
    return rules


def checked_space(
    problem: Problem,
    start: Sequence[Rule],
    radius: int | None,
    neighbourhood: NeighbourhoodLike | None,
    states: int | None,
    noise: float | None,
    update: Update | None,
    update_probability: float | None,
) -> RuleSpace:
    """Return the rules to search. What is not given is as the start has it, or else the usual."""
    stated_symmetries(problem.posed)  # The classic method would not ask until after its work.
    dimensions, least = len(problem.posed.shape), problem.posed.states
    if states is None:
        states = max([least, *(rule.states for rule in start)])
    states = whole_number("states", states, least, MAX_STATES)
    if neighbourhood is None:
        neighbourhood = "moore" if states == 2 else "von_neumann"
    if radius is None and isinstance(neighbourhood, str):
        usual = 1 if dimensions == 2 else 3 if states == 2 else 2
        radius = max([usual, *(rule.radius for rule in start)])
    if noise is None:
        noise = _shared("noise", {rule.noise for rule in start}, 0.0)
    if update is None and update_probability is None:
        order = _shared("update", {rule.order for rule in start}, updates.PARALLEL)
    else:
        order = updates.checked(update or "mixed", update_probability)
    seen = neighbourhoods.checked(neighbourhood, radius, dimensions)
    space = RuleSpace(seen, states, order, real_number("noise", noise, 0, 1) + 0.0)
    if not is_tabled(space):
        most = MAX_TABLE_PLACES * states
        limit = f"{most:,}" if states <= MAX_TABLE_STATES else f"{MAX_TABLE_STATES} states"
        raise InputError(
            f"rules of {states} states and radius={seen.radius} have {states}^{len(seen) + 1} "
            f"entries here, and a search takes at most {limit}; use two states up to radius 4 or "
            "on 3x3 cells, or three or four states up to radius 2 or with "
            "neighbourhood='von_neumann'"
        )
    for rule in start:
        if rule.states > states or not space._replace(states=rule.states).holds(rule):
            raise InputError(
                f"the search cannot start from {rule.name}, which {_misfit(rule, space)}; use "
                "other rules, or a radius, neighbourhood and states that hold them"
            )
    return space


def founders_of(start: Sequence[Rule], space: RuleSpace) -> Cells | None:
    """Return the tables of the start. To a rule of k states, a further state s is like s % k."""
    cases, tables = arrangements(space.states, len(space.cells)), []
    for rule in start:
        own = space._replace(states=rule.states).table_of(rule).reshape((rule.states,) * len(cases))
        tables.append(own[tuple(cases % rule.states)])
    return np.array(tables) if start else None


def _shared(name: str, values: set[Trait], usual: Trait) -> Trait:
    if len(values) > 1:
        raise InputError(f"the rules of start differ in their {name}; say which with {name}=")
    return next(iter(values), usual)


def _misfit(rule: Rule, space: RuleSpace) -> str:
    if rule.probabilistic:
        return "has chances, where a genome has one next state for each case"
    if rule.states > space.states:
        return f"has {rule.states} states, not {space.states}"
    return f"reads cells outside the {repr(space.neighbourhood)[1:-1]}"
