"""Bagnoli and others' agents, which learn to steer the density of a cellular automaton."""

from cellsteer.studies.chapter import Chapter
from cellsteer.studies.control import active, life, passive, patterns, readings
from cellsteer.studies.lab import Lab

_SECTIONS = {
    patterns.majority: 20,
    patterns.parallel_minority: 1,
    patterns.serial_minority: 36,
    passive.learning: 6,
    active.natural_densities: 1,
    active.frustrated_worlds: 4,
    life.learning: 4,
}


def chapter(lab: Lab) -> Chapter:
    return Chapter(
        study="control",
        title="Control of cellular automata by moving agents",
        source="Bagnoli, Sellami, Mouakher and El Yacoubi, Control of Cellular Automata by Moving "
        "Agents with Reinforcement Learning, arXiv:2604.10066",
        introduction="An agent counts the m ones among the nine cells around it, and writes 1 in "
        "the middle with probability P(m). Can agents learn a P that drives the whole lattice to "
        "a target density? Here the paper's Figures 2 to 8 are computed afresh and its claims are "
        "tested. Where it leaves a choice open, our agents jump to random cells of a torus and "
        "share one strategy; another reading could change a verdict.",
        sections=(readings.run_all if lab.full else Lab.run_all)(lab, _SECTIONS.items()),
        thesis="Agents learn to steer a passive world, but not one with dynamics of its own.",
        leading=("Ten agents learn a minority rule", "target 5.4 gives the target density"),
    )
