"""A seed gives the same bits in every release, since stored sweeps and checkpoints replay them.

Only a search, a controller or a learning rover that gets better may change its digest, and the
changelog must then say so.
"""

import hashlib
from functools import partial

import numpy as np
import pytest

import cellsteer as cs
from examples import soup

CHANCES = "P:" + ",".join(["0.9,0.25,0.3"] * 6)
LIFE = cs.World("life", (30, 70))


def simulation(rule, shape, boundary="periodic"):
    result = cs.simulate(rule, soup(shape), 30, every=7, frames=True, boundary=boundary, rng=1)
    return result.cells, result.frames, result.density


def lesson(**options):
    result = cs.learn(LIFE, target_count=2, epochs=200, replicas=2, rng=2, **options)
    return result.trace, result.visits, result.cells, result.sites


def outcome(guide, world=LIFE, **options):
    result = cs.steer(world, guide, steps=60, replicas=2, rng=3, **options)
    return result.cells, result.density


def stepping():
    steering = cs.Steering(LIFE, np.linspace(0.9, 0.1, 10), agents=3, writes=5, move="walk", rng=4)
    steering.advance(10)
    steering.disturb(soup(LIFE.shape))
    return steering.advance(10), steering.written


def scores(rule, task, size=59, **options):
    result = cs.score(rule, task, size=size, samples=700, rng=5, **options)
    return result.tried, result.solved


def search(method, task, size=31, **options):
    options |= {"generations": 3, "test_samples": 200, "rng": 6}
    found = cs.evolve(task, method=method, size=size, **options)
    return found.best.table, found.score.solved


def mission(rover):
    terrain = cs.Terrain.random((11, 13), rocks=6, walls=0.1, rng=7)
    log = cs.Mission(terrain, rover(), slip=0.2, max_moves=300, rng=7).run()
    return log.paths, log.moves


CALLS = {
    "starts": lambda: [cs.random_cells((9, 131), [0.5, 0.3, 1 / 3], rng=0)],
    "life": partial(simulation, "life", (3, 45, 131)),
    "isotropic, dead edges": partial(simulation, "B2-a/S12", (45, 70), "dead"),
    "mixed": partial(simulation, "life@m0.3", (9, 21, 70)),
    "serial": partial(simulation, "MLE3s", (2, 21, 70), "dead"),
    "chances": partial(simulation, CHANCES, (2, 21, 70)),
    "mixed chances": partial(simulation, CHANCES + "@m0.8", (21, 70), "dead"),
    "serial chances": partial(simulation, CHANCES + "@s", (21, 70)),
    "rings": partial(simulation, "phi_par", (11, 149)),
    "mixed rings": partial(simulation, "W110@m", (3, 149), "dead"),
    "serial rings": partial(simulation, "gkl@s", (3, 149)),
    "starts with shares": lambda: [cs.random_cells((9, 131), shares=(0.2, 0.3, 0.5), rng=0)],
    "noise": partial(simulation, "toom@m0.8@n0.03", (2, 21, 70)),
    "chances of three states": partial(simulation, "sirs@n0.01", (2, 21, 70)),
    "chances on rings": partial(simulation, "domany_kinzel(p1=0.7,p2=0.9)", (3, 149)),
    "shuffled": partial(simulation, "ising@r", (2, 21, 70)),
    "lesson": lesson,
    "lessons of walkers": partial(lesson, shared=False, move="walk"),
    "strategy": partial(outcome, np.linspace(0.9, 0.1, 10), writes=33),
    "strategy of views": partial(outcome, soup(512) * 0.9, cs.World("life@m", (9, 9), 0.3, "dead")),
    "step by step": stepping,
    "lookahead": partial(outcome, cs.Lookahead(target_density=0.1)),
    "team": partial(outcome, cs.Team(target_density=0.2)),
    "density scores": partial(scores, ["gkl", "phi_par", "W232"], "density"),
    "synchronisation scores": partial(scores, "phi_sync", "synchronisation", rings="mixed"),
    "classic search": partial(search, "classic", "density"),
    "island search": partial(search, "islands", "density"),
    "island search on lattices": partial(search, "islands", "synchronisation", (5, 5)),
    "lattice scores": partial(scores, ["toom", "gkl_2d"], "density", (7, 9)),
    "noisy scores": partial(scores, ["gkl@n0.01", "gkl@m0.9@n0.01", "gkl@s"], "density", 21),
    "classic search of three states": partial(search, "classic", "plurality", 7),
    "classic search in turn": partial(search, "classic", "density", 7, update="serial", noise=0.01),
    "planner": partial(mission, cs.Planner),
    "rich planner": partial(mission, cs.RichPlanner),
    "explorer": partial(mission, cs.Explorer),
    "random rover": partial(mission, cs.RandomRover),
    "learning rover": partial(mission, partial(cs.QLearner, practice=5)),
}


def digest(arrays):
    numbers = np.concatenate([np.ravel(array).astype("<f8") for array in arrays])
    return hashlib.sha256(numbers.tobytes()).hexdigest()[:16]


DIGESTS = {
    "starts": "99160b657d6c4284",
    "life": "7b45f20a44a55ca5",
    "isotropic, dead edges": "3ade2cb317a874fa",
    "mixed": "1a7005654a5e5458",
    "serial": "2c803c6dee562e71",
    "chances": "afad056f02b1ae49",
    "mixed chances": "d0b9b9d9658d7921",
    "serial chances": "03908b586fb58a2e",
    "rings": "a2971fa2e18987c8",
    "mixed rings": "51406ceb4ffa1c4a",
    "serial rings": "0117bd588a425620",
    "starts with shares": "9de1f45dbf826173",
    "noise": "a933ace9cd5e9d67",
    "chances of three states": "0cc6623038481f40",
    "chances on rings": "f3cb0fccc8d088e4",
    "shuffled": "cea21b1d6e79d566",
    "lesson": "d8df31af43eb4f48",
    "lessons of walkers": "2663b85f1fbf1726",
    "strategy": "0c61535d971e9409",
    "strategy of views": "e8a94815b52c2ac3",
    "step by step": "d6e489aa73c7b479",
    "lookahead": "28eea1a2b37a2401",
    "team": "41874be2a2d439c9",
    "density scores": "3c3581aac5035749",
    "synchronisation scores": "7b4eb26dd23ace4e",
    "classic search": "d470871129f2d986",
    "island search": "529e211783ff98b9",
    "island search on lattices": "0c7e0da902095edb",
    "lattice scores": "73e427888c24f077",
    "noisy scores": "b18e63cae8a3fbdf",
    "classic search of three states": "0a7ece158bf6d701",
    "classic search in turn": "9a407eba6708727c",
    "planner": "e9e5d6d15f8dc3a6",
    "rich planner": "4f730188754b2d44",
    "explorer": "227121ab82d72e72",
    "random rover": "77e1ca2818fc43a3",
    "learning rover": "9dad526c303f19eb",
}


@pytest.mark.parametrize("name", CALLS)
def test_a_seed_gives_the_bits_that_it_always_gave(name):
    assert digest(CALLS[name]()) == DIGESTS[name]
