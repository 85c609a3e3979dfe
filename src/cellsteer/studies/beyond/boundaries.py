"""Which elementary rules can be steered from the two ends of a row (arXiv:2504.03691)."""

from graphlib import TopologicalSorter
from itertools import product
from typing import get_args

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.sparse import csgraph, csr_array

from cellsteer import plots
from cellsteer.base.checks import Cells, Integers, Mask
from cellsteer.base.extras import MissingExtraError
from cellsteer.control import World
from cellsteer.control.exact import ControlAnswer, solve_control
from cellsteer.control.exact.problem import Fewest
from cellsteer.control.exact.search import Status
from cellsteer.plots.figures import legend, whole_ticks
from cellsteer.studies.chapter import Exhibit, Section
from cellsteer.studies.claims import Claim, Estimate, Verdict
from cellsteer.studies.drawing import COLOURS, GREY, WIDTH, name_panel
from cellsteer.studies.lab import Lab

RULES = range(256)
SHOWN_RULE, SHOWN_CELLS = 30, 30
STEPS_A_CELL = 2  # The horizon of a sampled pair.
_NAMED = 3  # Of the other rules that do best, so many have a name in the figure.
_SECONDS = 60
_POWERS = {"sees": "whole lattice", "move": "choose"}


def section(lab: Lab) -> Section:
    largest, size, pairs = lab.setting(quick=(10, 12, 3), full=(14, 30, 20))
    sizes = range(1, largest + 1)
    by_class = {rule: [reachable_share(rule, n) for n in sizes] for _, rule in lab.each(_classes())}
    shares = pd.DataFrame(
        [by_class[min(equivalents(rule))] for rule in RULES], pd.Index(RULES, name="rule"), sizes
    )
    figure, (left, right) = plots.figure(ncols=2, figsize=(WIDTH, 0.42 * WIDTH))
    _draw_shares(left, shares)
    caption = "Each share is exact, with no limit on the steps. Equivalent rules have one line."
    tables = []
    try:
        plan = _solved(lab, SHOWN_RULE, SHOWN_CELLS, fewest="steps")
    except MissingExtraError:
        right.remove()
        caption += " The solved plan and the sampled pairs are left out: they need the extra sat."
    else:
        name_panel(plan.plot(right), f"W{SHOWN_RULE}: a random pair, in the fewest steps")
        tables.append(_sampled(lab, shares, size, lab.runs(pairs)))
    data = shares.melt(var_name="cells", value_name="share", ignore_index=False).reset_index()
    title = "The pairs that both ends can steer"
    return Section(
        "Control from the ends",
        "A row of cells lies between two cells that are set freely in each step. Bagnoli, Dridi "
        "and Fatès (arXiv:2504.03691) find that only the peripherally linear rules, whose outcome "
        "always flips with the left neighbour or always with the right, can be taken from any "
        "start to any target. We test all 256 elementary rules.",
        [Exhibit("boundaries", title, caption, data.assign(**_POWERS), figure), *tables],
        _claims(shares),
    )


def table_of(rule: int) -> Cells:
    """Return the outcomes by [left, cell, right]."""
    return (rule >> np.arange(8) & 1).astype(np.uint8).reshape(2, 2, 2)


def is_peripherally_linear(rule: int) -> bool:
    table = table_of(rule)
    return bool((table[0] != table[1]).all() or (table[..., 0] != table[..., 1]).all())


def equivalents(rule: int) -> set[int]:
    """Return the rule, its mirror image, and both with 0 and 1 exchanged."""
    tables = [table_of(rule), table_of(rule).T]
    tables += [1 - np.flip(table) for table in tables]
    return {int(table.ravel() @ (1 << np.arange(8))) for table in tables}


def successors(rule: int, cells: int) -> Integers:
    """Return the (rows, 4) codes that follow each row, under each setting of the ends."""
    rows = np.arange(2**cells)[:, None]
    whole = rows << 1 | [left << cells + 1 | right for left, right in product((0, 1), repeat=2)]
    following: Integers = np.sum([(rule >> (whole >> x & 7) & 1) << x for x in range(cells)], 0)
    return following


def reachable_share(rule: int, cells: int) -> float:
    """Return the share of pairs of different rows in which the first can be taken to the second."""
    following = successors(rule, cells)
    count = len(following)
    edges = np.arange(count).repeat(following.shape[1]), following.ravel()
    graph = csr_array((np.ones(following.size), edges), (count, count))
    parts, part_of = csgraph.connected_components(graph, connection="strong")
    # Rows of one strongly connected part reach the same rows, kept as the bits of an integer.
    reached, later = [0] * parts, [set[int]() for _ in range(parts)]
    for row, (part, *next_parts) in enumerate(np.c_[part_of, part_of[following]].tolist()):
        reached[part] |= 1 << row
        later[part].update(next_parts)
    for part in TopologicalSorter({p: each - {p} for p, each in enumerate(later)}).static_order():
        for other in later[part]:
            reached[part] |= reached[other]
    pairs = sum(reached[part].bit_count() - 1 for part in part_of.tolist())
    return pairs / (count * (count - 1))


def from_the_ends(rule: int, cells: int) -> World:
    ends = np.isin(np.arange(cells + 2), (0, cells + 1))
    return World(f"W{rule}", cells + 2, actuators=ends, region=~ends)


def _classes() -> list[int]:
    return [rule for rule in RULES if rule == min(equivalents(rule))]


def _best_others(shares: pd.DataFrame) -> list[int]:
    others = [rule for rule in _classes() if not is_peripherally_linear(rule)]
    return shares.loc[others].iloc[:, -1].nlargest(_NAMED).index.tolist()


def _solved(lab: Lab, rule: int, cells: int, fewest: Fewest | None = None) -> ControlAnswer:
    start, target = lab.rng.integers(0, 2, (2, cells + 2))
    world = from_the_ends(rule, cells)
    return solve_control(world, start, target, STEPS_A_CELL * cells, None, fewest, _SECONDS)


def _sampled(lab: Lab, shares: pd.DataFrame, cells: int, pairs: int) -> Exhibit:
    rows = []
    for rule in [*filter(is_peripherally_linear, _classes()), *_best_others(shares)]:
        found = [_solved(lab, rule, cells).status for _ in range(pairs)]
        kind = "yes" if is_peripherally_linear(rule) else "no"
        counts = {status: found.count(status) for status in get_args(Status)}
        rows.append({"rule": f"W{rule}", "peripherally linear": kind} | counts | _POWERS)
    return Exhibit(
        "boundaries-sampled",
        f"Random pairs of {cells} cells",
        f"The SAT solver's answers for {pairs} pairs, with the target at step "
        f"{STEPS_A_CELL * cells}: one rule of each peripherally linear class, and the {_NAMED} "
        "best of the others.",
        pd.DataFrame(rows),
    )


def _claims(shares: pd.DataFrame) -> list[Claim]:
    largest, linear = len(shares.columns), shares.index.map(is_peripherally_linear).to_numpy(bool)
    others, whole = shares[~linear], shares == 1
    longest = int(whole[~linear].any().to_numpy().nonzero()[0][-1]) + 1
    lasting = ", ".join(f"W{rule}" for rule in others.index[others[longest] == 1])
    return [
        _exact_claim(
            "Only peripherally linear rules are fully controllable from the ends.",
            "those rules, and no other",
            whole[largest].to_numpy() == linear,
            f"With {largest} cells, every pair can be reached in just those rules.",
            f"Short rows are an exception: in {lasting}, every pair of {longest} cells can be.",
        ),
        _exact_claim(
            "In the other rules, the share of pairs that can be reached vanishes with the size.",
            "vanishing",
            ((others[largest] < others[largest - 2]) | (others[largest] == 0)).to_numpy(),
            f"Each rule's share is 0, or lower with {largest} cells than with {largest - 2}.",
            f"No finite size shows a limit. The highest share is {others[largest].max():.2f}.",
        ),
    ]


def _exact_claim(statement: str, published: str, holds: Mask, test: str, note: str) -> Claim:
    share, measured = float(holds.mean()), f"true of {holds.sum()} of {len(holds)} rules"
    verdict = Verdict.REPRODUCED if holds.all() else Verdict.NOT_REPRODUCED
    return Claim(
        statement, published, measured, test, Estimate(share, share, share, 1), verdict, note
    )


def _draw_shares(ax: Axes, shares: pd.DataFrame) -> None:
    linear = [rule for rule in RULES if is_peripherally_linear(rule)]
    others = [rule for rule in _classes() if rule not in linear]
    *_, line = ax.plot(shares.loc[others].T, color=GREY, alpha=0.3, linewidth=0.7)
    line.set_label(f"the {len(RULES) - len(linear)} others")
    for rule, colour in zip(_best_others(shares), COLOURS[1:], strict=False):
        ax.plot(shares.loc[rule], color=colour, marker="o", markersize=3, label=f"W{rule}")
    label = f"the {len(linear)} peripherally linear rules"
    ax.plot(shares.loc[linear].min(), color=COLOURS[0], linewidth=2.2, label=label)
    ax.set(xlabel="cells between the ends", ylabel="share of pairs that can be reached")
    whole_ticks(ax.xaxis)
    legend(ax, loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=3)
    name_panel(ax, "All elementary rules")
