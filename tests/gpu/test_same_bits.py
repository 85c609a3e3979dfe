"""The card gives the processor's bits, which other tests hold to the reference."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import cellsteer as cs
from examples import soup

CHANCY = "P:" + ",".join(["0.9,0.25,0.3"] * 6)
# Around the halo, a strip, a column of draws, and two strips.
WIDTHS = [1, 2, 3, 7, 8, 9, 47, 48, 49, 64, 65, 97, 200]


def assert_same(call, *fields):
    on_gpu, on_processor = call(device="cuda"), call(device="cpu")
    for field in fields:
        assert_array_equal(getattr(on_gpu, field), getattr(on_processor, field), err_msg=field)


def assert_same_run(rule, cells, steps, **options):
    if cells.shape[-1] == 1:  # Replicas of that width would look like a channel.
        cells = cells[0]

    def call(device):
        return cs.simulate(rule, cells, steps, frames=True, rng=1, device=device, **options)

    assert_same(call, "cells", "frames", "density")


def test_random_cells(gpu):
    for shape in [(1,), (130,), (3, 64), (5, 65)]:
        on_gpu, here = (
            cs.random_cells(shape, [0, 0.3, 1], rng=2, device=d) for d in ("cuda", "cpu")
        )
        assert_array_equal(on_gpu, here)


@pytest.mark.parametrize(
    ("rule", "boundary"),
    [
        ("B03/S23", "periodic"),
        ("B03/S23", "dead"),
        ("B2-a/S12", "periodic"),
        ("B2/S34H@m0.3", "dead"),
        (CHANCY + "@m0.8", "periodic"),
    ],
)
def test_lattices(gpu, rule, boundary):
    for height, width in zip([1, 2, 9] * 5, WIDTHS, strict=False):
        assert_same_run(rule, soup((3, height, width), width), 4, every=2, boundary=boundary)


@pytest.mark.parametrize(
    ("rule", "boundary"), [("phi_par", "periodic"), ("phi_sync", "dead"), ("W30@m", "periodic")]
)
def test_rings(gpu, rule, boundary):
    for size in WIDTHS:
        assert_same_run(rule, soup((5, size), size), 4, boundary=boundary)


@pytest.mark.parametrize(
    ("rule", "boundary"), [("B36/S23", "periodic"), ("B026/S13", "dead"), ("B2-a/S12", "periodic")]
)
def test_eight_steps_a_launch_on_a_rules_own_circuit(gpu, rule, boundary, monkeypatch):
    monkeypatch.setattr("cellsteer.engines.cuda.lattices._UPDATES_WORTH_A_CIRCUIT", 0)
    for shape in [(2, 80, 8), (1, 128, 96), (2, 129, 49), (1, 150, 200)]:
        assert_same_run(rule, soup(shape), 37, every=17, boundary=boundary)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("world", "move", "shared"),
    [
        (cs.World("life", (13, 13)), "jump", True),
        (cs.World("life", (1, 2)), "walk", False),
        (cs.World("life@m", (4, 100), boundary="dead"), "walk", False),
        (cs.World("life", (700, 100)), "jump", True),  # Too large for shared memory.
    ],
)
def test_agents(gpu, world, move, shared, monkeypatch):
    monkeypatch.setattr("cellsteer.engines.cuda.agents._TASKS_A_LAUNCH", 100)
    options = {"agents": 3, "move": move, "replicas": 2, "every": 4, "rng": 5}

    def learn(device):
        return cs.learn(
            world,
            target_count=[1, 4.5, 7],
            epochs=30,
            rate=0.07,
            shared=shared,
            device=device,
            **options,
        )

    assert_same(learn, "probabilities", "trace", "visits", "density", "cells")
    for strategy, frames in [(learn("cpu"), True), (soup(512) * 0.9, False)]:

        def steer(device, strategy=strategy, frames=frames):
            return cs.steer(
                world, strategy, steps=30, writes=7, frames=frames, device=device, **options
            )

        assert_same(steer, "cells", "density", "frames", "held")


@pytest.mark.parametrize("every", [1, 4, 9])
def test_rules_in_turn(gpu, every):
    schedule, cells = "gkl@m for 3 then W110 for 2 then gkl@m", cs.random_cells(70, rng=0)
    ours, theirs = (
        cs.simulate(schedule, cells, 21, every=every, frames=True, rng=1, device=device)
        for device in ("cuda", "cpu")
    )
    for name in ("cells", "frames", "populations"):
        assert np.array_equal(getattr(ours, name), getattr(theirs, name))


@pytest.mark.slow
def test_reach(gpu):
    world = cs.World("life", (6, 6))
    assert_same(
        lambda device: cs.reach(world, agents=2, steps=3, rng=0, device=device),
        "densities",
        "extremes",
    )


class Shifted:
    def endings(self, rings):
        return [(0, 0), (np.roll(rings, -5, axis=1), np.roll(rings, -6, axis=1))]


@pytest.mark.parametrize("task", ["density", "synchronisation", cs.Density(0.3), Shifted()])
def test_scores(gpu, task, monkeypatch):
    monkeypatch.setattr("cellsteer.engines.cuda.trials._UPDATES_A_LAUNCH", 2**20)
    rules = ["gkl", "phi_sync", "W170", "W51"]
    for size in (1, 3, 31, 33, 63, 65, 149):
        options = {"size": size, "steps": 5 if isinstance(task, Shifted) else None, "samples": 201}

        def score(device, options=options):
            return cs.score(rules, task, rings="mixed", rng=3, device=device, **options)

        assert_same(score, "tried", "solved", "baseline")
        assert score("cpu").solved.any()


def test_scores_on_rings_that_fill_their_last_word_or_need_a_smaller_block(gpu):
    for size in (64, 2100):

        def score(device, size=size):
            return cs.score(
                ["W170", "W0"], Shifted(), size=size, steps=5, samples=70, rng=0, device=device
            )

        assert_same(score, "solved")
        assert score("cuda").value.tolist() == [1, 1]


@pytest.mark.parametrize(
    "options", [{"runs": 3, "generations": 3}, {"method": "islands", "generations": 1}]
)
def test_searches(gpu, options):
    def evolve(device):
        return cs.evolve(
            size=9, steps=7, test_samples=200, test_sizes=(), rng=0, device=device, **options
        )

    assert_same(evolve, "rules", "history")
