"""How far a stronger search gets from random rules, in a fixed number of generations."""

import pandas as pd

from cellsteer import plots
from cellsteer.evolution import Found
from cellsteer.rules import RuleLike
from cellsteer.studies.chapter import Exhibit, Section
from cellsteer.studies.drawing import WIDTH, name_panel
from cellsteer.studies.evolution.drawing import ONES, draw_diagram, example_ring
from cellsteer.studies.evolution.scoring import SIZES, TEST_RINGS, measure, search
from cellsteer.studies.lab import Lab

GENERATIONS = {"density": 700, "synchronisation": 100}
QUICK_GENERATIONS = {"density": 30, "synchronisation": 15}
_RIVALS = {"density": ["phi_par", "gkl", "wolz_de_oliveira_4"], "synchronisation": ["phi_sync"]}


def section(lab: Lab) -> Section:
    generations = lab.setting(quick=QUICK_GENERATIONS, full=GENERATIONS)
    found = {
        task: search(
            part,
            task,
            method="islands",
            generations=generations[task],
            test_samples=lab.runs(TEST_RINGS),
        )
        for part, task in lab.each(list(generations), list(generations.values()))
    }
    return Section(
        "Beyond the paper: the island search",
        "This search also starts from random rules. It breeds many small populations apart, "
        "drops weak rules after a few rings, and moves from easy rings to hard ones. The paper "
        "makes no claim about it, so there is no verdict: here is one search for each task, cut "
        "off after a fixed number of generations.",
        [_figure(lab, found), _table(lab, found)],
        [],
    )


def _figure(lab: Lab, found: dict[str, Found]) -> Exhibit:
    figure, axes = plots.figure(figsize=(WIDTH, 4.2), ncols=3)
    density = found["density"]
    plots.fitness(density.history, ax=axes[0])
    name_panel(axes[0], "Training on density")
    ring = example_ring(lab, [each.best for each in found.values()])
    rows = [
        draw_diagram(ax, f"Our rule for {task}", each.best, ring)
        for ax, (task, each) in zip(axes[1:], found.items(), strict=True)
    ]
    return Exhibit(
        "islands",
        "The island search and its rules",
        f"The curve follows the search's champion. The diagrams start from a ring with {ONES} "
        "ones, chosen to keep both rules busy.",
        pd.concat([density.to_frame().assign(panel="Training on density"), *rows]),
        figure,
    )


def _table(lab: Lab, found: dict[str, Found]) -> Exhibit:
    tables = []
    for task, each in found.items():
        rules: list[RuleLike] = [each.best, *_RIVALS[task]]
        names = [f"ours, after {each.generations} generations", *_RIVALS[task]]
        scores = {f"{n} cells": list(map(str, measure(lab, rules, task, size=n))) for n in SIZES}
        tables.append(pd.DataFrame({"Task": task, "Rule": names, **scores}))
    ours = "; ".join(f"for {task}, {each.best}" for task, each in found.items())
    caption = f"Scores and 95% intervals, on rings that the search never saw. Our rules: {ours}."
    return Exhibit("island-scores", "Beside published rules", caption, pd.concat(tables))
