"""Figures 2 to 4: the patterns of majority and minority rules."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cellsteer.studies.chapter import Exhibit, Section
from cellsteer.studies.claims import (
    Claim,
    Estimate,
    always_claim,
    bounded_claim,
    explained,
    number_claim,
    weakest,
)
from cellsteer.studies.control.curves import (
    CURVE_RUNS,
    POINT_RUNS,
    STARTS,
    STEPS,
    DensityCurve,
    advance,
    changing,
    density_of,
    settle,
)
from cellsteer.studies.control.drawing import CurvePanel, curve_figure
from cellsteer.studies.intervals import fraction_of, share_of
from cellsteer.studies.lab import Lab

ORDERS = {"parallel": "p", "serial": "s", "mixed": "m"}
WINNERS = {0: 1, 1: 1, 2: 1, 3: 1, 7: 0, 8: 0, 9: 0}  # The state that MGEX should end in, by X.
LONG_STEPS = 1_000
NEGLIGIBLE = 0.02  # A difference in density; the same that makes two numbers close.
STATIC = 0.01  # Of cells changing in a step. The paper's static domains may still merge.
SERIAL_DENSITIES = ("0.15", "0.25", "0.35", "0.5", "0.5", "0.5", "0.65", "0.75", "0.85")
SERIAL_RUNS = 4  # For each point of a curve: serial updates are most of the chapter's time.
CHAOTIC = ("MLE0s", "MLE8s")
_BANDS = "on 100² cells, with 95% bands"
_Passed = NDArray[np.bool_]


def majority(lab: Lab) -> Section:
    panels, early, late = [], {}, {}
    for part, x in lab.each(range(10)):
        if x in WINNERS:
            for rule in (f"MGE{x}{order}" for order in ORDERS.values()):
                early[rule], late[rule] = _unanimous(part, rule, WINNERS[x])
        else:
            curves = {
                name: DensityCurve.measure(part, f"MGE{x}{order}", runs=SERIAL_RUNS)
                for name, order in ORDERS.items()
            }
            panels.append(CurvePanel(f"MGE{x}", curves, curves["parallel"].undecided_start))
    caption = (
        f"Majority rules after {STEPS} steps {_BANDS}. Each snapshot, of the parallel rule, is "
        "from the start that ended nearest to half ones. Ones are dark."
    )
    return Section(
        "Majority rules",
        "Under MGEX a cell becomes 1 when at least X of the nine cells around it, itself "
        "included, are 1. For X from 4 to 6 the initial density decides which state wins.",
        [curve_figure(2, caption, panels)],
        [
            _unanimity_claim(f"at the paper's {STEPS} steps", early),
            _unanimity_claim(f"after {LONG_STEPS:,} steps", late),
        ],
    )


def _unanimous(lab: Lab, rule: str, winner: int) -> tuple[_Passed, _Passed]:
    """Return which runs have only the winning state after `STEPS`, and after `LONG_STEPS`."""
    cells = settle(lab, rule, STARTS, SERIAL_RUNS)
    early = density_of(cells) == winner
    # A unanimous lattice stays so, and only the others need go on.
    if not early.all():
        cells[~early] = advance(lab, rule, cells[~early], LONG_STEPS - STEPS)
    return early, density_of(cells) == winner


def _unanimity_claim(when: str, passed: Mapping[str, _Passed]) -> Claim:
    exceptions = ", ".join(
        f"{rule} from {start}"
        for rule, runs in passed.items()
        for start in STARTS[~runs.all(axis=0)]
    )
    claim = always_claim(
        f"MGEX is all ones for X ≤ 3 and all zeros for X ≥ 7, {when}",
        "always",
        share_of(list(passed.values())),
        test=f"Every run passes, in each update order, from densities {STARTS[0]} to {STARTS[-1]}.",
        note=exceptions and f"Exceptions: {exceptions}.",
    )
    return explained(
        claim,
        "From the farthest starts the winning state grows from a few nuclei, which takes longer, "
        "and our mixed step is only half an update.",
    )


def parallel_minority(lab: Lab) -> Section:
    panels, flips, spreads = [], {}, {}
    for part, rule in lab.each([f"MLE{x}p" for x in range(9)]):
        cells = settle(part, rule, STARTS, CURVE_RUNS)
        later = advance(part, rule, cells, 1)
        even, odd = DensityCurve.of(rule, STEPS, cells), DensityCurve.of(rule, STEPS + 1, later)
        curves = {f"step {curve.steps}": curve for curve in (even, odd)}
        panels.append(CurvePanel(rule, curves, shown=even.undecided_start))
        flips[rule], spreads[rule] = changing(cells, later), even.spread(part)
    return Section(
        "Minority rules, in parallel",
        "Under MLEX a cell becomes 1 when at most X of the nine are 1. Updated all at once, "
        "empty regions fill and full ones empty.",
        [
            curve_figure(
                3, f"Parallel minority rules {_BANDS}. Snapshots are of step {STEPS}.", panels
            )
        ],
        [
            _all_above(
                "The patterns of MLE0p to MLE8p flip at each step",
                f"Under each rule, over half of the cells change in step {STEPS + 1}, on average "
                "over the starts.",
                flips,
                0.5,
            ),
            _all_above(
                "The final density of MLEXp depends on the initial one",
                f"Under each rule, two starts end more than {NEGLIGIBLE} apart.",
                spreads,
                NEGLIGIBLE,
            ),
        ],
    )


@dataclass(frozen=True)
class _SerialRule:
    published: str
    curve: DensityCurve
    density: Estimate
    changing: Estimate
    changing_later: Estimate
    spread: Estimate


def serial_minority(lab: Lab) -> Section:
    rules = {
        f"MLE{x}s": _measure_serial(part, f"MLE{x}s", SERIAL_DENSITIES[x])
        for part, x in lab.each(range(9))
    }
    panels = [
        CurvePanel(
            f"{name}: {rule.density.value:.3f}",
            {f"step {STEPS}": rule.curve},
            published=float(rule.published),
        )
        for name, rule in rules.items()
    ]
    table = pd.DataFrame(
        [
            (name, str(rule.changing), str(rule.changing_later), str(rule.spread))
            for name, rule in rules.items()
        ],
        columns=[
            "Rule",
            f"Activity in step {STEPS + 1}",
            f"In step {LONG_STEPS + 1:,}",
            "Effect of the start",
        ],
    )
    caption = (
        "Activity is the fraction of cells that change. The effect of the start is the gap in "
        "final density between the two starts that differed most, measured on new runs."
    )
    return Section(
        "Minority rules, one cell at a time",
        "These are the rules that agents with a deterministic strategy impose on a passive "
        "world, so their densities are the ones that such agents can reach.",
        [
            curve_figure(
                4,
                f"Serial minority rules {_BANDS}. Titles give the density from 0.5, as the claims "
                "do, in more runs than the curves have.",
                panels,
            ),
            Exhibit("serial-rules", "Activity and memory", caption, table),
        ],
        [
            *(
                number_claim(f"Density of {name}, from 0.5", rule.published, rule.density)
                for name, rule in rules.items()
            ),
            _all_below(
                "The final density of MLEXs does not depend on the initial one",
                f"Under each rule, the two most different starts end within {NEGLIGIBLE}.",
                {name: rule.spread for name, rule in rules.items()},
                NEGLIGIBLE,
            ),
            explained(
                _all_below(
                    "MLE1s to MLE7s freeze into static domains",
                    f"Under each rule, less than {STATIC} of the cells change in step {STEPS + 1}.",
                    {name: rule.changing for name, rule in rules.items() if name not in CHAOTIC},
                    STATIC,
                ),
                f"MLE2s and MLE6s keep changing, even after {LONG_STEPS:,} steps. The other five "
                "go on slowing down.",
            ),
            _all_above(
                "MLE0s and MLE8s stay chaotic",
                f"Under both, more than {STATIC} of the cells change in step {STEPS + 1}.",
                {name: rules[name].changing for name in CHAOTIC},
                STATIC,
            ),
        ],
    )


def _measure_serial(lab: Lab, rule: str, published: str) -> _SerialRule:
    curve = DensityCurve.measure(lab, rule, runs=SERIAL_RUNS)
    cells = settle(lab, rule, [0.5], POINT_RUNS)
    activity = changing(cells, advance(lab, rule, cells, 1))
    old = advance(lab, rule, cells[: lab.runs(SERIAL_RUNS)], LONG_STEPS - STEPS)
    later = changing(old, advance(lab, rule, old, 1))
    density = fraction_of(density_of(cells))
    return _SerialRule(published, curve, density, activity, later, curve.spread(lab))


def _all_above(statement: str, test: str, cases: Mapping[str, Estimate], limit: float) -> Claim:
    return weakest(
        bounded_claim(statement, "yes", cases[rule], test=test, above=limit, of=rule)
        for rule in sorted(cases, key=lambda rule: cases[rule].low)
    )


def _all_below(statement: str, test: str, cases: Mapping[str, Estimate], limit: float) -> Claim:
    return weakest(
        bounded_claim(statement, "yes", cases[rule], test=test, below=limit, of=rule)
        for rule in sorted(cases, key=lambda rule: -cases[rule].high)
    )
