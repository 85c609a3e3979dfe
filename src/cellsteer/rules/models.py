"""Named models with numeric parameters. Each is built as a user would build their own."""

import math
from collections.abc import Callable
from types import MappingProxyType
from typing import Any

from cellsteer.base.checks import real_number, whole_number
from cellsteer.rules.rule import Rule

_SOIL, _GREEN, _RED, _BLUE = "#f4f1ea", "#117733", "#d55e00", "#0072b2"


def forest_fire(growth: float = 0.02, lightning: float = 1e-4) -> Rule:
    """Trees grow, catch fire from a neighbour or from lightning, and burn down in a step.

    Drossel and Schwabl, Physical Review Letters 69, 1629 (1992).
    """
    growth, lightning = _chances(growth=growth, lightning=lightning)
    empty, tree, fire = range(3)

    def next_state(cell: int, counts: Any) -> Any:
        if cell == tree:
            return fire if counts[fire] else {tree: 1 - lightning, fire: lightning}
        return empty if cell == fire else {empty: 1 - growth, tree: growth}

    rule = Rule.from_counts(next_state, states=3, neighbourhood="von_neumann")
    return rule.with_legend(state_names=["empty", "tree", "fire"], colours=[_SOIL, _GREEN, _RED])


def sirs(infection: float = 0.3, recovery: float = 0.2, waning: float = 0.05) -> Rule:
    """An epidemic whose immunity wanes. Each of four neighbours infects on its own.

    The compartments are those of Kermack and McKendrick, Proceedings of the Royal Society A 115,
    700 (1927) and 138, 55 (1932).
    """
    infection, recovery, waning = _chances(infection=infection, recovery=recovery, waning=waning)

    def next_state(cell: int, counts: Any) -> Any:
        chance = (1 - (1 - infection) ** counts[1], recovery, waning)[cell]
        return {cell: 1 - chance, (cell + 1) % 3: chance}

    rule = Rule.from_counts(next_state, states=3, neighbourhood="von_neumann")
    names = ["susceptible", "infected", "recovered"]
    return rule.with_legend(state_names=names, colours=[_SOIL, _RED, _BLUE])


def contact_process(rate: float = 2.0, dimensions: int = 2) -> Rule:
    """Infected cells heal at rate 1, and infect their nearest neighbours at `rate` in all.

    A step lasts 1 / (1 + rate). Harris, Annals of Probability 2, 969 (1974).
    """
    rate = real_number("rate", rate, 0)

    def infected(cell: int, counts: Any) -> Any:
        return (1 if cell else counts[1] / counts.sum()) * rate / (1 + rate)

    rule = Rule.from_counts(infected, neighbourhood="von_neumann", dimensions=dimensions)
    return rule.with_update("serial").with_legend(state_names=["healthy", "infected"])


def domany_kinzel(p1: float = 0.8, p2: float | None = None) -> Rule:
    """On a ring, a cell lives with chance `p1` beside one live cell and `p2` between two.

    By default `p2` is `p1`, which is directed site percolation. Domany and Kinzel, Physical Review
    Letters 53, 311 (1984).
    """
    chances = (0, *_chances(p1=p1, p2=p1 if p2 is None else p2))
    return Rule.from_counts(lambda cell, counts: chances[counts[1]], dimensions=1)


def toom() -> Rule:
    """The majority of a cell and its neighbours to the north and east, which withstands noise.

    Toom, in Multicomponent Random Systems (1980).
    """
    return Rule.from_function(lambda block: block[1, 1] + block[0, 1] + block[1, 2] >= 2)


def majority_vote() -> Rule:
    """A cell joins the majority of four neighbours, and tosses a coin at a tie. Give it `noise`.

    De Oliveira, Journal of Statistical Physics 66, 273 (1992).
    """
    chances = (0, 0, 0.5, 1, 1)
    rule = Rule.from_counts(lambda cell, counts: chances[counts[1]], neighbourhood="von_neumann")
    return rule.with_update("serial")


def ising(temperature: float = 2.0, field: float = 0.0) -> Rule:
    """Spins that are down (0) or up (1), coupled to four neighbours with strength 1.

    Glauber, Journal of Mathematical Physics 4, 294 (1963).
    """
    temperature, field = real_number("temperature", temperature, 0), real_number("field", field)

    def up(cell: int, counts: Any) -> float:
        pull = float(counts[1] - counts[0]) + field
        return (1 + math.tanh(pull / max(temperature, 1e-300))) / 2

    rule = Rule.from_counts(up, neighbourhood="von_neumann")
    return rule.with_update("serial").with_legend(state_names=["down", "up"])


def cyclic(
    states: int = 14, threshold: int = 1, radius: int = 1, neighbourhood: str = "von_neumann"
) -> Rule:
    """A cell takes the next state of a cycle once `threshold` neighbours have it.

    Fisch, Gravner and Griffeath, Statistics and Computing 1, 23 (1991).
    """
    threshold = whole_number("threshold", threshold)

    def following(cell: int) -> int:
        return (cell + 1) % states

    return Rule.from_counts(
        lambda cell, counts: following(cell) if counts[following(cell)] >= threshold else cell,
        states=states,
        radius=radius,
        neighbourhood=neighbourhood,
        counted=following,
    )


def greenberg_hastings(
    states: int = 3, threshold: int = 1, radius: int = 1, neighbourhood: str = "von_neumann"
) -> Rule:
    """An excitable medium: `threshold` excited neighbours excite a resting cell, which recovers.

    Greenberg and Hastings, SIAM Journal on Applied Mathematics 34, 515 (1978).
    """
    threshold = whole_number("threshold", threshold)
    rule = Rule.from_counts(
        lambda cell, counts: (cell + 1) % states if cell or counts[1] >= threshold else 0,
        states=states,
        radius=radius,
        neighbourhood=neighbourhood,
        counted=lambda cell: [] if cell else [1],
    )
    refractory = [f"refractory {age}" for age in range(1, states - 1)]
    return rule.with_legend(state_names=["resting", "excited", *refractory])


def brians_brain() -> Rule:
    """A ready cell fires beside exactly two that do, and then rests for a step.

    Brian Silverman's rule.
    """
    return Rule.parse("B2/S/C3").with_legend(state_names=["ready", "firing", "refractory"])


def wireworld() -> Rule:
    """Electrons run along wires: a conductor beside one or two heads becomes a head.

    Brian Silverman's rule.
    """
    empty, head, tail, conductor = range(4)

    def next_state(cell: int, counts: Any) -> int:
        return (empty, tail, conductor, head if counts[head] in (1, 2) else conductor)[cell]

    return Rule.from_counts(next_state, states=4, counted=head).with_legend(
        name="WireWorld",
        state_names=["empty", "head", "tail", "conductor"],
        colours=[_SOIL, _BLUE, _RED, "#ddcc77"],
    )


def bosco() -> Rule:
    """Life's counterpart at range 5, with gliders of its own. Evans, Physica D 183, 45 (2003)."""
    return Rule.parse("R5,C0,M1,S34..58,B34..45,NM")


def traffic_majority(majority: float = 0.1) -> Rule:
    """On a ring, each cell follows `W232` with chance `majority`, and otherwise `W184`.

    The smaller the chance, the better and slower it classifies density. Fatès, Symposium on
    Theoretical Aspects of Computer Science, 284 (2011).
    """
    (majority,) = _chances(majority=majority)
    traffic, vote = (Rule.parse(text).table.astype(float) for text in ("W184", "W232"))
    return Rule.from_table(traffic + majority * (vote - traffic))


def _chances(**given: float) -> list[float]:
    return [real_number(name, value, 0, 1) for name, value in given.items()]


MODELS: MappingProxyType[str, Callable[..., Rule]] = MappingProxyType(
    {
        model.__name__: model
        for model in (
            *(forest_fire, sirs, contact_process, domany_kinzel, toom, majority_vote, ising),
            *(cyclic, greenberg_hastings, brians_brain, wireworld, bosco, traffic_majority),
        )
    }
)
