"""Steering the active worlds that the control paper's agents could not."""

from cellsteer.studies.beyond import (
    boundaries,
    controllers,
    epidemic,
    learners,
    optimum,
    strategies,
    taming,
)
from cellsteer.studies.beyond.protocol import protocol_of
from cellsteer.studies.chapter import Chapter, Section
from cellsteer.studies.lab import Lab

_SECTIONS = {
    controllers.aims: 5,
    taming.section: 1,
    controllers.elsewhere: 10,
    optimum.section: 2,
    learners.section: 3,
    epidemic.section: 2,
    boundaries.section: 2,
}


def chapter(lab: Lab) -> Chapter:
    first, rest = lab.run_all([(strategies.sections, 1), (_controller_sections, 1)])
    protocol = protocol_of(lab)
    return Chapter(
        study="beyond",
        title="Steering the worlds that the paper calls impossible",
        source="Beyond Bagnoli, Sellami, Mouakher and El Yacoubi, arXiv:2604.10066",
        introduction="The control paper concludes that agents cannot steer a world with dynamics "
        "of its own. We keep its budget, one cell written by each agent in each step, and change "
        "only what agents see and how they move. Two claims read its best densities as limits "
        "on its own kind of agent, so a cross on one of those marks a limit that we passed. Two "
        "more are those of a paper on control from the boundary. The rest are our aims, judged by "
        "the same rule.",
        thesis="Ours, against the first paper: agents that see more can steer Life.",
        leading=("of Life within 0.01 of 0.3", "Lookahead ends the epidemic"),
        sections=first + rest,
        shortcuts=""
        if lab.full
        else f"Most runs last {protocol.steps:,} steps, not 10,000, and controllers get "
        f"{lab.runs(protocol.seeds)} seeds, not 16. A world may not have settled by then.",
    )


def _controller_sections(lab: Lab) -> list[Section]:
    return lab.run_all(_SECTIONS.items())
