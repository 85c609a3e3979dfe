"""The sweeps beside this file, which release 0.1.0 made with `rng=7`. Change none of them."""

import time

import numpy as np

import cellsteer as cs

SCALE = 1


def scaled(a, rng):
    noise = np.random.default_rng(rng).normal(size=2)
    return {"noise": noise, "value": SCALE * len(repr(a)), "clock": time.time_ns()}


def strided(every, rng):
    world = cs.World("life", (12, 12))
    return cs.steer(world, [0.5] * 10, agents=9, steps=99, every=every, rng=rng).held


STEER = {"rule": "life", "shape": 12}
SWEEPS = {
    "run": ("run", {"density": [0.25, 0.5]}, {"rule": "life"}),
    "steer": ("steer", {"steps": [3999, 4000]}, STEER | {"strategy": [0.5] * 10}),
    "controllers": (
        "steer",
        {"controller": ["lookahead", "team"]},
        STEER | {"steps": 30, "target_density": 0.1},
    ),
    "score": ("score", {"threshold": [0.3, 0.5]}, {"rule": "W255", "samples": 200}),
    "evolve": ("evolve", {"threshold": [0.3, 0.5]}, {"size": 21, "generations": 2}),
    "learn": ("learn", {"target_count": [2, 4]}, {"rule": "I", "epochs": 50}),
    "rover": ("rover", {"rover": ["random", "planner"]}, {"shape": 7, "rocks": 3}),
    "learner": ("rover", {"slip": [0, 0.2]}, {"rover": "learner", "shape": 7, "practice": 500}),
    "islands": (
        "evolve",
        {"threshold": [0.495, 0.5]},
        {"method": "islands", "size": 299, "steps": 30, "generations": 1, "test_samples": 200},
    ),
    "scaled": (scaled, {"a": [1, "1", 0.12, 0.12000000000000001]}, {}),
    "strided": (strided, {"every": [1, 50]}, {}),
}
