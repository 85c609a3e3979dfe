"""Lookahead and Team: against our aims in the paper's worlds, and then in other worlds."""

from dataclasses import dataclass

import pandas as pd

from cellsteer.control import Controller, Lookahead, Team, World, steer
from cellsteer.control.steering import powers
from cellsteer.studies.beyond.protocol import (
    AGENTS,
    FRUSTRATED,
    LIFE,
    LIMITS,
    NO_WAY,
    TOLERANCE,
    protocol_of,
    tally,
    unless_no_way,
)
from cellsteer.studies.chapter import Exhibit, Section
from cellsteer.studies.claims import Claim, Estimate, aim_claim, explained
from cellsteer.studies.intervals import fraction_of
from cellsteer.studies.lab import Lab


@dataclass(frozen=True)
class Aim:
    """A controller that is given a target, and the density that it should then hold."""

    name: str
    world: World
    kind: type[Lookahead] | type[Team]
    target: float
    at_least: float | None = None
    at_most: float | None = None

    @property
    def controller(self) -> Controller:
        return self.kind(target_density=self.target)

    @property
    def wanted(self) -> tuple[str, float, float]:
        """The aim in words, and the least and the most that meet it."""
        if self.at_least is not None:
            return f"at least {self.at_least:g}", self.at_least, 1
        if self.at_most is not None:
            return f"at most {self.at_most:g}", 0, self.at_most
        words = f"within {TOLERANCE} of {self.target:g}"
        return words, self.target - TOLERANCE, self.target + TOLERANCE


AIMS = (
    Aim("Life", LIFE, Lookahead, 0, at_most=0.002),
    Aim("Life", LIFE, Lookahead, 1, at_least=0.14),
    *(Aim("Life", LIFE, Team, twentieths / 20) for twentieths in range(7)),
    Aim("H0HGE1p", FRUSTRATED, Lookahead, 0, at_most=0.19),
    Aim("H0HGE1p", FRUSTRATED, Team, 0, at_most=0.18),
)
OTHER_WORLDS = {
    "HighLife": World("B36/S23", LIFE.shape),
    "Day & Night": World("B3678/S34678", LIFE.shape),
    "Maze": World("B3/S12345", LIFE.shape),
    "Anneal": World("B4678/S35678", LIFE.shape),
    "Seeds": World("B2/S", LIFE.shape),
    "Replicator": World("B1357/S1357", LIFE.shape),
    "Life, 37x53": World(LIFE.rule, (37, 53)),
    "Life, 160x160": World(LIFE.rule, (160, 160)),
}
OTHER_TARGETS = (0.1, 0.25)
_EMPTY = 0.0005
_DEAD = "The world died, and revives only where several writes happen to land together."
_NO_PATTERN = "The team found no pattern of that density that it could build and keep, and refused."


def hold(lab: Lab, aim: Aim, seeds: int) -> Estimate | None:
    """Return the density held, or None if the controller says that it has no way there."""
    protocol = protocol_of(lab)
    outcome = unless_no_way(
        lambda: steer(
            aim.world,
            aim.controller,
            agents=AGENTS,
            steps=protocol.slow_steps if aim.world is FRUSTRATED else protocol.steps,
            replicas=seeds,
            rng=lab.rng,
            threads=lab.threads,
            progress=lab.advance,
        )
    )
    return None if outcome is None else fraction_of(outcome.held)


def row(aim: Aim, held: Estimate | None) -> dict[str, object]:
    move, sees = powers(aim.controller)
    return {
        "world": aim.name,
        "controller": aim.kind.__name__,
        "sees": sees,
        "move": move,
        "target": f"{aim.target:.2f}",
        "aim": aim.wanted[0],
        "held [95% interval]": NO_WAY if held is None else str(held),
        "verdict": claim(aim, held).verdict,
    }


def claim(aim: Aim, held: Estimate | None) -> Claim:
    """A controller that finds no way has missed its aim."""
    move, sees = powers(aim.controller)
    wanted, least, most = aim.wanted
    judged = aim_claim(
        f"{aim.kind.__name__} ({sees}, {move}) keeps the density of {aim.name} {wanted}",
        LIMITS.get(aim.name, "no figure"),
        held,
        test=f"The mean density held is {wanted}.",
        at_least=least,
        at_most=most,
        of="" if held else NO_WAY,
    )
    if held is None:
        return explained(judged, _NO_PATTERN)
    return explained(judged, _DEAD) if held.high < _EMPTY else judged


def aims(lab: Lab) -> Section:
    protocol = protocol_of(lab)
    seeds = lab.runs(protocol.seeds)
    held = {aim: hold(part, aim, seeds) for part, aim in lab.each(AIMS)}
    table = pd.DataFrame([row(*result) for result in held.items()])
    claims = [claim(*result) for result in held.items()]
    table.insert(1, "paper", table["world"].map(LIMITS))
    return Section(
        "Agents that look ahead, and teams",
        "Lookahead agents still land at random, but they see further and simulate a few steps "
        "before they write. A team sees the whole lattice and chooses its cells: it finds a "
        "pattern that the rule keeps, clears the ground, builds, and repairs. "
        f"Of our {len(table)} aims for them: {tally(claims)}.",
        [
            Exhibit(
                "targets",
                "Aims in the paper's worlds",
                f"{AGENTS} agents on 100² cells from density 0.5. The mean density over the last "
                f"tenth of {protocol.steps:,} steps in Life and {protocol.slow_steps:,} in "
                f"H0HGE1p, and {seeds} fresh seeds. A target of 0 or 1 asks for the least or the "
                "most that a controller can hold.",
                table,
            )
        ],
        claims,
    )


def elsewhere(lab: Lab) -> Section:
    seeds = lab.runs(protocol_of(lab).seeds)
    rows, claims = [], []
    for part, name in lab.each(list(OTHER_WORLDS)):
        world = OTHER_WORLDS[name]
        alone = steer(
            world,
            [0] * 10,
            agents=0,
            steps=protocol_of(lab).steps,
            replicas=seeds,
            rng=part.rng,
            threads=lab.threads,
        )
        trials = [Aim(name, world, kind, x) for kind in (Lookahead, Team) for x in OTHER_TARGETS]
        described = {"world": name, "rule": str(world.rule), "left alone": alone.held.mean()}
        held = {aim: hold(job, aim, seeds) for job, aim in part.each(trials)}
        rows += [described | row(*result) for result in held.items()]
        claims += [claim(*result) for result in held.items()]
    table = pd.DataFrame(rows).drop(columns="aim")
    return Section(
        "Other rules and sizes",
        "Neither controller has a pattern or a table that is special to one rule. Here both get "
        "the same two targets in other worlds, each to be held within "
        f"{TOLERANCE}. Nothing says that {AGENTS} agents can do so. "
        f"Of the {len(table)} trials: {tally(claims)}.",
        [
            Exhibit(
                "elsewhere",
                "Other worlds",
                f"Measured as the aims are, with {seeds} seeds, on 100² cells unless a size is "
                "given.",
                table,
            )
        ],
        claims,
    )
