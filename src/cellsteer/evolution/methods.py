"""Set up either search for rules, from the numbers that a user gave."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from cellsteer.base.checks import Cells, one_of, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_REPLICAS, require_memory
from cellsteer.base.streams import replica_keys
from cellsteer.evolution.checkpoints import Checkpoint
from cellsteer.evolution.classic import Classic
from cellsteer.evolution.driver import Search
from cellsteer.evolution.genomes import RuleGenomes
from cellsteer.evolution.islands import Islands
from cellsteer.evolution.rule_stages import stages_for
from cellsteer.evolution.stages import first_pass
from cellsteer.evolution.starts import checked_rings
from cellsteer.evolution.symmetries import describe
from cellsteer.evolution.work import MAX_TRAINING_RINGS, require_work

_PUBLISHED: dict[str, Any] = {
    "runs": 1,
    "population": 100,
    "elites": 20,
    "mutations": 2,
    "samples": 100,
    "rings": "uniform",
}
_PUBLISHED_GENERATIONS = 100
_BYTES_A_GENE = 32  # While a population is founded.


class SearchSetup(NamedTuple):
    search: Search[Any]
    numbers: dict[str, Any]
    """What defines the search, as a checkpoint records it."""
    usual_generations: int


def classic_setup(
    genomes: RuleGenomes, founders: Cells | None, given: dict[str, Any], seed: int
) -> SearchSetup:
    """Any number that is not `given` is the published one."""
    for name in given:
        one_of("argument", name, _PUBLISHED)
    # Easy starts would not tell a good founder from its worse children.
    harder: dict[str, Any] = {} if founders is None else {"rings": "critical"}
    numbers = _PUBLISHED | harder | given
    runs, population, elites = (
        whole_number(name, numbers[name], 1, MAX_REPLICAS)
        for name in ("runs", "population", "elites")
    )
    if elites > population:
        raise InputError(
            f"elites={elites} is more than the population of {population}; "
            "use fewer elites or a larger population"
        )
    if founders is not None and len(founders) > elites:
        raise InputError(
            f"start has {len(founders)} rules, and only elites={elites} could breed; give fewer "
            "rules or more elites"
        )
    problem, space = genomes.problem, genomes.space
    mutations = whole_number("mutations", numbers["mutations"], 0, space.entries)
    samples = whole_number("samples", numbers["samples"], 1, MAX_TRAINING_RINGS)
    rings, threshold = checked_rings(numbers["rings"]), genomes.critical_density
    require_memory(
        runs * population * space.entries * _BYTES_A_GENE,
        "the populations",
        "use fewer runs or a smaller population",
    )
    size, steps = problem.posed.cells, problem.steps
    require_work(
        runs * population, samples, size, steps, "a generation", "runs", "population", "samples"
    )
    starts = problem.mixed_starts(rings, threshold, balanced=True)
    fitness = partial(genomes.shares, samples=samples, starts=starts)
    keys = replica_keys(seed, runs)
    search = Classic(
        fitness, space.entries, keys, population, elites, mutations, space.states, founders
    )
    checked = (runs, population, elites, mutations, samples, rings)
    return SearchSetup(search, dict(zip(_PUBLISHED, checked, strict=True)), _PUBLISHED_GENERATIONS)


def islands_setup(
    genomes: RuleGenomes,
    founders: Cells | None,
    given: dict[str, Any],
    seed: int,
    stored: Checkpoint | None,
) -> SearchSetup:
    if given:
        name = next(iter(given))
        raise InputError(
            f"{name}= belongs to method='classic'; leave it out, as islands sets its own"
        )
    posed, steps = genomes.problem.posed, genomes.problem.steps
    # A checkpoint keeps the stages that it began with, whichever release continues it.
    stored_stages = stored and stored.settings.get("stages")
    stages = stored_stages or stages_for(genomes.space, 0 if founders is None else len(founders))
    trials = max(stage.islands * stage.children * sum(stage.race) for stage in stages)
    require_work(1, trials, posed.cells, steps, "a generation")
    groups, begun = genomes.kinds(), None
    if founders is not None:  # Each keeps the symmetries that it has.
        own = list(map(genomes.symmetries_in, founders))
        groups = list(dict.fromkeys(own))
        begun = founders, np.array(list(map(groups.index, own)))
    search = Islands(genomes.fitness, genomes.genes(groups), stages, seed, begun)
    names = [describe(group, len(posed.shape)) for group in groups]
    return SearchSetup(search, {"stages": stages, "symmetries": names}, first_pass(stages))
