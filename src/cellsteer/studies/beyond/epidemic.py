"""How many agents does it take to end an epidemic?"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cellsteer import plots
from cellsteer.control import Greedy, Lookahead, Outcome, World, compare_controllers, steer
from cellsteer.engines.agents import COUNTS
from cellsteer.studies.beyond.protocol import AGENTS, protocol_of
from cellsteer.studies.chapter import Exhibit, Section
from cellsteer.studies.claims import Claim, aim_claim, explained
from cellsteer.studies.drawing import COLOURS, WIDTH, name_panel
from cellsteer.studies.intervals import share_of
from cellsteer.studies.lab import Lab

EPIDEMIC = World("sirs(infection=0.3, recovery=0.2, waning=0.05)", (100, 100), written=(0, 2))

_STEPS = 2000
_ENOUGH = 15 / 16  # Of the runs.
_DECIDING_RUNS = 64  # With under 58, no interval lies above that share.
_STEPS_AT_ONCE = 50  # A run that has ended need not go on.
_STEPS_DRAWN = 150


class _Entrant(NamedTuple):
    """A strategy or a controller, and the numbers of agents to try in each setting."""

    guide: Any
    quick: tuple[int, ...]
    full: tuple[int, ...]


_IMMUNISE, _LOOKAHEAD, _GREEDY = "always immunise", "Lookahead", "Greedy"
_CROWDS = (100, 200, 280), (100, 200, 220, 240, 280)
_ENTRANTS = {
    _IMMUNISE: _Entrant([1] * COUNTS, *_CROWDS),
    _LOOKAHEAD: _Entrant(Lookahead(0), *_CROWDS),
    "Lookahead, writing within 2": _Entrant(Lookahead(0, write_radius=2), (), (70, 80)),
    _GREEDY: _Entrant(Greedy(0), (14, AGENTS), (8, 10, 12, 14, AGENTS)),
}


def section(lab: Lab) -> Section:
    tried = {name: lab.setting(quick=e.quick, full=e.full) for name, e in _ENTRANTS.items()}
    trials = [(name, agents) for name, counts in tried.items() for agents in counts]
    table = pd.DataFrame([_trial(part, *trial) for part, trial in lab.each(trials)])
    fewest = table[table["ended"] >= _ENOUGH].groupby("controller")["agents"].min().to_dict()
    needs = {name: fewest.get(name, f"over {max(tried[name])}") for name, _ in trials}
    return Section(
        "Ending an epidemic",
        "Cells are susceptible, infected or recovered, and immunity wanes. Left alone, an eighth "
        "stay infected. Agents may make a cell susceptible or recovered. Of the numbers tried, the "
        f"fewest that end it are: {'; '.join(f'{name}, {needs[name]}' for name in needs)}. An "
        "agent that may write only where it lands can hardly do better than to immunise.",
        [
            Exhibit(
                "epidemic",
                "Agents against an epidemic",
                f"{EPIDEMIC.rule.name} on 100² cells, from equal shares. On the right, the share "
                f"of runs with no infected cell by step {_steps(lab):,}: {table['runs'].min()} "
                f"for each point, and {table['runs'].max()} for Greedy with {AGENTS} agents.",
                table,
                _figure(lab, table),
            )
        ],
        [
            _claim(table, _GREEDY, f"at most {AGENTS} agents", AGENTS),
            explained(
                _claim(
                    table,
                    _LOOKAHEAD,
                    f"fewer agents than always immunising takes ({needs[_IMMUNISE]})",
                    fewest.get(_IMMUNISE, np.inf) - 1,
                ),
                "An agent that may write only where it lands gains nothing by looking: to "
                "immunise is right nearly everywhere.",
            ),
        ],
    )


def _steps(lab: Lab) -> int:
    return min(_STEPS, protocol_of(lab).steps)


def _trial(lab: Lab, name: str, agents: int) -> dict[str, Any]:
    deciding = (name, agents) == (_GREEDY, AGENTS)
    runs, outcome = lab.runs(_DECIDING_RUNS if deciding else protocol_of(lab).seeds), None
    options: dict[str, Any] = {"agents": agents, "rng": lab.rng, "threads": lab.threads}
    going: dict[str, Any] = {"replicas": runs}
    for done in range(0, _steps(lab), _STEPS_AT_ONCE):
        steps = min(_STEPS_AT_ONCE, _steps(lab) - done)
        outcome = steer(EPIDEMIC, _ENTRANTS[name].guide, steps=steps, **going, **options)
        going = {"start": outcome.cells[outcome.density[:, -1] > 0]}
        if not len(going["start"]):
            break
    assert isinstance(outcome, Outcome)
    powers = {"controller": name, "sees": outcome.sees, "move": outcome.move}
    return powers | {"agents": agents, "runs": runs, "ended": 1 - len(going["start"]) / runs}


def _figure(lab: Lab, table: pd.DataFrame) -> Any:
    figure, (left, right) = plots.figure(ncols=2, figsize=(WIDTH, 4.2))
    rivals = {name: _ENTRANTS[name].guide for name in (_IMMUNISE, _GREEDY)} | {"left alone": None}
    steps, seeds = min(_STEPS_DRAWN, _steps(lab)), lab.runs(protocol_of(lab).seeds)
    left.set_prop_cycle(color=[COLOURS[0], COLOURS[1], COLOURS[4]])
    compare_controllers(
        EPIDEMIC, rivals, steps=steps, replicas=seeds, rng=lab.rng, threads=lab.threads
    ).plot(left)
    left.legend(frameon=False)
    name_panel(left, f"{AGENTS} agents")
    order = dict.fromkeys([_IMMUNISE, _GREEDY, *table["controller"]])
    for name, colour, marker in zip(order, COLOURS, "osx^", strict=False):
        rows = table[table["controller"] == name]
        right.plot(rows["agents"], rows["ended"], marker=marker, color=colour, label=name)
    ticks = [10, 20, 50, 100, 200]
    right.set(xlabel="agents", ylabel="share of runs ended", xscale="log")
    right.set_xticks(ticks, map(str, ticks))
    right.legend(frameon=False, loc="center")
    name_panel(right, "How many it takes")
    return figure


def _claim(table: pd.DataFrame, name: str, aim: str, limit: float) -> Claim:
    """Judge by the most agents tried within the limit."""
    allowed = table[(table["controller"] == name) & (table["agents"] <= limit)]
    share, of = None, "so few were not tried"
    if len(allowed):
        agents, runs, ended = allowed.iloc[-1][["agents", "runs", "ended"]]
        share, of = (
            share_of(np.arange(runs) < round(ended * runs)),
            f"share of runs that {agents} agents end",
        )
    return aim_claim(
        f"{name} ends the epidemic with {aim}",
        "no figure",
        share,
        test="No infected cell is left in at least 15 runs in 16.",
        at_least=_ENOUGH,
        of=of,
    )
