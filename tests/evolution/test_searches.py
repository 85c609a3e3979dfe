"""The two searches, on bit strings whose best is known."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import stats

from cellsteer.base.streams import replica_keys
from cellsteer.evolution.classic import Classic
from cellsteer.evolution.driver import Budget, drive
from cellsteer.evolution.genes import Genes, Tie
from cellsteer.evolution.islands import Islands
from cellsteer.evolution.stages import Stage

SECRET = np.random.default_rng(0).integers(0, 2, 40, np.uint8)
STAGES = (Stage(8, 4, 12, 10, (4, 8), difficulty=0.5), Stage(2, 6, 30, 40, (16, 32, 128)))


def likeness(genomes, *_):
    return (genomes == SECRET).mean(axis=-1)


def noisy_likeness(genomes, trials):
    noise = np.random.default_rng(int(trials.key)).normal(0, 0.1, len(genomes))
    return likeness(genomes) + noise / np.sqrt(trials.count)


def test_classic_follows_the_recipe():
    seen = []

    def fitness(genomes, origins):
        seen.append(genomes[0])
        return likeness(genomes)

    drive(Classic(fitness, 40, replica_keys(0, 1), 60, 5, mutations=2), Budget(generations=2))
    first, second = seen
    elites = second[:5]
    assert likeness(elites).tolist() == sorted(likeness(first), reverse=True)[:5]
    crossings = np.array(
        [np.r_[a[:cut], b[cut:]] for a in elites for b in elites for cut in range(1, 40)]
    )
    assert ((second[5:, None] != crossings).sum(axis=-1) == 2).any(axis=1).all()
    assert ((second[5:, None] != elites).sum(axis=-1).min(axis=1) > 2).any()


def test_classic_founders_are_uniform_in_density_and_mutations_are_distinct():
    search = Classic(likeness, 40, replica_keys(1, 50), 200, 1, mutations=30)
    state = search.begin()
    assert stats.chisquare(np.bincount(state.genomes.sum(axis=-1, dtype=int).ravel())).pvalue > 1e-3
    flips = search._children(state.genomes[:, :1], 1) ^ state.genomes[:, :1]
    assert (flips.sum(axis=-1) == 30).all()
    assert abs(flips.mean(axis=(0, 1)) - 0.75).max() < 0.02


@pytest.mark.parametrize("states", [3, 4])
def test_classic_mutations_give_each_other_state_alike(states):
    search = Classic(likeness, 40, replica_keys(1, 20), 200, 1, mutations=7, states=states)
    parents = search.begin().genomes[:, :1]
    children = search._children(parents, 1)
    assert children.max() == parents.max() == states - 1
    assert ((children != parents).sum(axis=-1) == 7).all()
    changes = (children.astype(int) - parents) % states
    assert stats.chisquare(np.bincount(changes.ravel())[1:]).pvalue > 1e-3


def test_classic_climbs():
    winners, history = drive(Classic(likeness, 40, replica_keys(2, 3), 100, 20, 1), Budget(60))
    assert_array_equal(winners, [SECRET] * 3)
    assert (np.diff(history) >= 0).all()


def test_islands_climb_through_noise_and_keep_their_champion_when_they_start_over():
    (winner,), history = drive(Islands(noisy_likeness, Genes.bits(40), STAGES, seed=0), Budget(55))
    assert_array_equal(winner, SECRET)
    assert history[0, 0] < 0.9


def test_tied_islands_try_only_symmetric_genomes():
    sources = np.minimum(np.arange(40), np.arange(40)[::-1])
    tie = Tie(sources, np.repeat(np.uint8([0, 1]), 20), np.zeros(40, np.uint8))
    seen = []

    def fitness(genomes, trials):
        seen.append(genomes)
        return likeness(genomes)

    drive(Islands(fitness, Genes([tie]), STAGES, 0), Budget(15))
    genomes = np.concatenate(seen)
    assert_array_equal(genomes, 1 - genomes[:, ::-1])
    assert likeness(genomes).max() == 0.5 + np.mean(SECRET[::-1] != SECRET) / 2
