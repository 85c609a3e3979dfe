"""Mitchell, Crutchfield and Das's genetic algorithm, which evolves rules that compute."""

from cellsteer.studies.chapter import Chapter
from cellsteer.studies.evolution import (
    classic,
    evolved,
    images,
    islands,
    majority,
    particles,
    published,
    synchronisation,
    training,
)
from cellsteer.studies.evolution.scoring import TEST_RINGS
from cellsteer.studies.lab import Lab

_SECTIONS = {
    majority.section: 2,
    classic.section: 18,
    training.section: 18,
    published.table: 7,
    published.scaling: 2,
    particles.section: 1,
    synchronisation.section: 11,
    islands.section: 9,
    evolved.section: 10,
    images.section: 5,
}
_SEARCHING_AFRESH = 400


def chapter(lab: Lab) -> Chapter:
    shortcuts = (
        f"The main experiment has {lab.runs(classic.QUICK_RUNS)} runs where the paper has "
        f"{classic.RUNS}, and scores their winners on {lab.runs(classic.QUICK_RINGS):,} rings "
        f"where it uses {TEST_RINGS:,}. The other searches are fewer or shorter too, so intervals "
        "are wide and rare strategies may not appear."
    )
    costs = _SECTIONS | ({evolved.section: _SEARCHING_AFRESH} if lab.full else {})
    return Chapter(
        study="evolution",
        title="Evolving cellular automata that compute",
        source="Mitchell, Crutchfield and Das, Evolving Cellular Automata with Genetic Algorithms: "
        "A Review of Recent Work, EvCA'96",
        introduction="Can a ring of cells, each of which sees only six neighbours, agree on a fact "
        "about the whole ring? The paper lets a genetic algorithm look for such rules, and "
        "explains the best ones by particles that carry information. Here its experiments are run "
        "afresh, later rules are scored beside them, and its two extensions are tried. Claims in "
        "words follow a summary of the paper, and scores follow transcriptions of its tables.",
        thesis="A genetic algorithm finds rules that compute, the best of them with particles.",
        leading=("Score of phi_par", "find a particle strategy", "A compromise"),
        sections=lab.run_all(costs.items()),
        shortcuts=lab.setting(quick=shortcuts, full=""),
    )
