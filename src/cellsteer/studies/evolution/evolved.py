"""The rules that our search found: at work, at other sizes, and under noise."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from cellsteer import plots
from cellsteer.evolution import evolve
from cellsteer.evolution.tasks import spell_size
from cellsteer.rules import EVOLVED, PUBLISHED, EvolvedRule, Rule
from cellsteer.simulation.runs import history
from cellsteer.studies.chapter import Exhibit, Section
from cellsteer.studies.drawing import WIDTH, draw_curves, keep_sharp
from cellsteer.studies.evolution.drawing import ONES, draw_diagram, example_ring
from cellsteer.studies.evolution.scoring import SIZE, TEST_RINGS, measure
from cellsteer.studies.intervals import curve_through
from cellsteer.studies.lab import Lab

_NOISES = np.array([0, 1, 2, 4, 7, 10, 15]) / 1000
_LATTICE_HARDINESS = 5  # About how many times more noise a lattice bears.
_ON_RINGS = ("evolved_radius_3", "evolved_radius_4", "evolved_from_published")
_ON_LATTICES = ("evolved_lattice", "evolved_synchronisation")
_NOISY: dict[int | tuple[int, ...], tuple[str, ...]] = {
    SIZE: ("gkl", "wolz_de_oliveira_4", "evolved_from_published", "evolved_for_noise"),
    (21, 21): ("gkl_2d", "toom", "evolved_lattice"),
}
_LATTICE, _LATTICE_STEPS, _LATTICE_ONES = (21, 21), 200, 230
_TIMES = (0, 2, 5, 10, 15, 20, 30, 199, 200)
_CANDIDATES = 24
_FEWER_RINGS = 2000  # At the other sizes, and under noise.


def section(lab: Lab) -> Section:
    parts = {_rings: 1, _lattices: 1, _scores: 1000 if lab.full else 20, _noise: 10}
    exhibits = lab.run_all(parts.items())
    scores = next(e.data for e in exhibits if "Afresh" in e.data).set_index("Rule")["Afresh"]
    published = max(s.value for e in PUBLISHED.values() if e.task == "density" for s in e.scores)
    return Section(
        "Beyond the paper: wider rules, lattices and noise",
        "The same search, given longer and pointed at other problems, found the rules of "
        "cellsteer.EVOLVED. Here they are scored afresh, on starts that no search saw. Others may "
        "have found better ones, so we call none a record.",
        exhibits,
        [],
        finding=f"A rule of radius 4 from our search classifies {scores['evolved_radius_4']} of "
        f"rings. The highest published score that we know, at radius 3, is {published}.",
    )


def _rings(lab: Lab) -> Exhibit:
    figure, axes = plots.figure(figsize=(WIDTH, 4.2), ncols=len(_ON_RINGS))
    ring = example_ring(lab, _ON_RINGS)
    rows = [draw_diagram(ax, name, name, ring) for ax, name in zip(axes, _ON_RINGS, strict=True)]
    caption = f"All begin from one ring with {ONES} ones of {SIZE}, and time runs down."
    return Exhibit("evolved-rings", "Three rules take a vote", caption, pd.concat(rows), figure)


def _lattices(lab: Lab) -> Exhibit:
    figure, axes = plots.figure(figsize=(WIDTH, 3.4), nrows=len(_ON_LATTICES), ncols=len(_TIMES))
    ordered = np.tile(np.arange(np.prod(_LATTICE)) < _LATTICE_ONES, (_CANDIDATES, 1))
    starts = lab.rng.permuted(ordered, axis=1).reshape(-1, *_LATTICE)
    solved = history(_ON_LATTICES[0], starts, _LATTICE_STEPS, threads=1)[-1].all(axis=(1, 2))
    rows = []
    for row, name in zip(axes, _ON_LATTICES, strict=True):
        frames = history(name, starts[solved.argmax()], _LATTICE_STEPS, threads=1)[list(_TIMES)]
        for ax, time, frame in zip(row, _TIMES, frames, strict=True):
            plots.lattice(frame, ax=ax)
            keep_sharp(ax)
            ax.set(xticks=[], yticks=[], xlabel=f"step {time}", ylabel="")
        row[0].set_ylabel(EVOLVED[name].task)
        rows.append(pd.DataFrame({"panel": name, "step": _TIMES, "density": frames.mean((1, 2))}))
    caption = (
        f"{' and '.join(_ON_LATTICES)}, from one {spell_size(_LATTICE)} lattice with "
        f"{_LATTICE_ONES} ones that the first solves."
    )
    return Exhibit(
        "evolved-lattices", "A vote, and a common beat", caption, pd.concat(rows), figure
    )


def _scores(lab: Lab) -> Exhibit:
    rows = [_row(part, entry) for part, entry in lab.each(list(EVOLVED.values()))]
    caption = (
        f"Scores on {lab.runs(TEST_RINGS):,} unbiased starts with their 95% intervals, and on "
        f"{lab.runs(_FEWER_RINGS):,} at other sizes, with steps in proportion. "
    ) + lab.setting(
        quick="The full protocol also repeats each search.",
        full="Each search was made again with a new seed; the catalogue has the best of several.",
    )
    return Exhibit("evolved-scores", "Our rules, scored afresh", caption, pd.DataFrame(rows))


def _row(lab: Lab, entry: EvolvedRule) -> dict[str, object]:
    own, *others = entry.scores
    (here,) = measure(lab, [entry.rule], entry.task, size=own.size, steps=own.steps)
    elsewhere = (
        measure(lab, [entry.rule], entry.task, size=n.size, steps=n.steps, rings=_FEWER_RINGS)[0]
        for n in others
    )
    noise = f", noise {entry.rule.noise}" * (entry.rule.noise > 0)
    row: dict[str, object] = {
        "Rule": entry.name,
        "Problem": f"{entry.task}, {spell_size(own.size)} cells, {own.steps} steps{noise}",
        "Began from": ", ".join(entry.arguments.get("start", ["random rules"])),
        "Catalogue": f"{own.value:.3f}",
        "Afresh": str(here),
        "Other sizes": "; ".join(
            f"{spell_size(n.size)}: {ours.value:.3f}"
            for n, ours in zip(others, elsewhere, strict=True)
        ),
    }
    if lab.full:
        again = {"generations": lab.runs(entry.arguments["generations"]), "rng": lab.rng}
        options = {**entry.arguments, **again, "threads": lab.threads, "progress": lab.advance}
        found = evolve(entry.task, test_samples=lab.runs(TEST_RINGS), **options)
        row["A new search"] = f"{found.score.value:.3f}"
    return row


def _noise(lab: Lab) -> Exhibit:
    figure, axes = plots.figure(figsize=(WIDTH, 4.2), ncols=len(_NOISY), sharey=True)
    panels = zip(axes, _NOISY.items(), strict=True)
    curves = [curve for ax, (size, names) in panels for curve in _draw_noise(lab, ax, size, names)]
    axes[0].set_ylabel("score on unbiased starts")
    return Exhibit(
        "noise",
        "The vote under noise",
        "Noise acts for nine tenths of the steps, and the ending must then be exact. Bands are "
        f"95% intervals. evolved_for_noise was bred at {EVOLVED['evolved_for_noise'].rule.noise}.",
        pd.concat(curves),
        figure,
    )


def _draw_noise(
    lab: Lab, ax: Axes, size: int | tuple[int, ...], names: Sequence[str]
) -> list[pd.DataFrame]:
    title, steps = f"{spell_size(size)} cells", _LATTICE_STEPS if size == _LATTICE else None
    curves = []
    noises = (_NOISES * (_LATTICE_HARDINESS if size == _LATTICE else 1)).round(3).tolist()
    for name in names:
        rules = [Rule.parse(name).with_noise(noise) for noise in noises]
        scores = measure(lab.twin(), rules, size=size, steps=steps, rings=_FEWER_RINGS)
        curves.append(curve_through(title, name, dict(zip(noises, scores, strict=True))))
    draw_curves(ax, title, curves, marker="o")
    ax.set_xlabel("chance of an error in each update")
    ax.legend(frameon=False, loc="upper right")
    ax.set_ylim(top=1)
    return curves
