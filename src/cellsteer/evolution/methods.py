"""Set up either search for ring rules, from the numbers that a user gave."""

from functools import partial
from typing import Any, NamedTuple

from cellsteer.base.checks import one_of, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_REPLICAS, require_memory
from cellsteer.base.streams import replica_keys
from cellsteer.evolution.checkpoints import Checkpoint
from cellsteer.evolution.classic import Classic
from cellsteer.evolution.driver import Search
from cellsteer.evolution.genomes import RING_STAGES, RingRules
from cellsteer.evolution.islands import Islands, Stage
from cellsteer.evolution.rings import checked_rings, mixture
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
_BYTES_A_GENOME = 128 * 32  # While a population is founded, at the widest radius.


class SearchSetup(NamedTuple):
    search: Search[Any]
    numbers: dict[str, Any]
    """What defines the search, as a checkpoint records it."""
    usual_generations: int


def classic_setup(space: RingRules, given: dict[str, Any], seed: int) -> SearchSetup:
    """Any number that is not `given` is the published one."""
    for name in given:
        one_of("argument", name, _PUBLISHED)
    numbers = _PUBLISHED | given
    runs, population, elites = (
        whole_number(name, numbers[name], 1, MAX_REPLICAS)
        for name in ("runs", "population", "elites")
    )
    if elites > population:
        raise InputError(
            f"elites={elites} is more than the population of {population}; "
            "use fewer elites or a larger population"
        )
    mutations = whole_number("mutations", numbers["mutations"], 0, space.bits)
    samples = whole_number("samples", numbers["samples"], 1, MAX_TRAINING_RINGS)
    rings, threshold = checked_rings(numbers["rings"]), space.critical_density
    require_memory(
        runs * population * _BYTES_A_GENOME,
        "the populations",
        "use fewer runs or a smaller population",
    )
    size, steps = space.problem.size, space.problem.steps
    require_work(
        runs * population, samples, size, steps, "a generation", "runs", "population", "samples"
    )
    fitness = partial(
        space.shares,
        samples=samples,
        mix=mixture(size, rings, threshold, balanced=True),
    )
    search = Classic(fitness, space.bits, replica_keys(seed, runs), population, elites, mutations)
    checked = (runs, population, elites, mutations, samples, rings)
    return SearchSetup(search, dict(zip(_PUBLISHED, checked, strict=True)), _PUBLISHED_GENERATIONS)


def islands_setup(
    space: RingRules, given: dict[str, Any], seed: int, stored: Checkpoint | None
) -> SearchSetup:
    if given:
        name = next(iter(given))
        raise InputError(
            f"{name}= belongs to method='classic'; leave it out, as islands sets its own"
        )
    # A checkpoint keeps the stages that it began with, whichever release continues it.
    listed = (stored and stored.settings.get("stages")) or RING_STAGES
    stages = [Stage(*stage) for stage in listed]
    trials = max(stage.islands * stage.children * sum(stage.race) for stage in stages)
    require_work(1, trials, space.problem.size, space.problem.steps, "a generation")
    search = Islands(space.fitness, space.bits, stages, seed, space.symmetry())
    return SearchSetup(search, {"stages": stages}, sum(stage.generations for stage in stages))
