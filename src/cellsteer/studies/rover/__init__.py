"""A Mars rover that finds rocks by the Bellman equation, from a tutorial written for NetLogo."""

from cellsteer.studies.chapter import Chapter
from cellsteer.studies.lab import Lab
from cellsteer.studies.rover import learning, missions, printed, values

_SECTIONS = {
    values.spreading: 1,
    printed.section: 2,
    values.textbook: 1,
    missions.planning: 3,
    missions.rich_areas: 5,
    missions.exploring: 5,
    learning.section: 4,
}


def chapter(lab: Lab) -> Chapter:
    return Chapter(
        study="rover",
        title="A Mars rover that plans",
        source="Sagar Mohan, Modelling environments in NetLogo for intelligent agents, 2017",
        introduction="A rover gathers rocks on a grid of 17x17 patches. The text first lets it "
        "wander, then gives each patch a value by the Bellman equation and lets the rover climb. "
        "It prints code but no results, and wishes for a rover that knows rich areas, uses a "
        "camera and learns from its past. Here its code is checked, and its wishes are tried.",
        thesis="A rover that climbs the values of the Bellman equation gathers rocks sooner.",
        leading=("Planning saves time", "The loop gives the values"),
        sections=lab.run_all(_SECTIONS.items()),
    )
