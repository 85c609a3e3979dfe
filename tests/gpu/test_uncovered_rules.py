import numpy as np
import pytest

import cellsteer as cs

RANDOM = {"life@n0.01": "noise", "life@r": "shuffled", "majority_vote@p": "chances"}
OTHERS = {
    "sirs": "3 states",
    "bosco": "radius of 5",
    "gkl@n0.1": "noise",
    "domany_kinzel": "chances",
}


@pytest.mark.parametrize(("rule", "cause"), (RANDOM | OTHERS).items())
def test_a_rule_without_a_circuit_is_refused_by_name(gpu, rule, cause):
    cells = np.zeros((12,) * cs.Rule.parse(rule).dimensions, np.uint8)
    with pytest.raises(cs.InputError, match=cause):
        cs.run(rule, cells, 1, device="cuda")


@pytest.mark.parametrize(("rule", "cause"), RANDOM.items())
def test_so_is_a_world_with_such_a_rule(gpu, rule, cause):
    with pytest.raises(cs.InputError, match=cause):
        cs.steer(cs.World(rule, (12, 12)), [0.5] * 10, steps=1, device="cuda")


@pytest.mark.parametrize(
    "changes",
    [{"rule": "W30", "shape": 12}, {"actuators": "edges"}, {"region": "inside"}, {"written": 0}],
    ids=str,
)
def test_so_is_a_ring_or_a_restricted_world(gpu, changes):
    world = cs.World("life", (12, 12)).with_changes(**changes)
    with pytest.raises(cs.InputError, match="device='cpu'"):
        cs.steer(world, [0.5] * 10, steps=1, device="cuda")


def test_so_is_a_random_start_of_many_states(gpu):
    with pytest.raises(cs.InputError, match="states"):
        cs.random_cells((12, 12), shares=(0.5, 0.25, 0.25), device="cuda")


@pytest.mark.parametrize(
    "options",
    [
        {"rule": "toom", "size": (5, 5)},
        {"rule": "parity_2025"},
        {"rule": "gkl@n0.01"},
        {"rule": "gkl@m"},
        {"rule": "gkl@s"},
        {"rule": "W777,R1,K3,T"},
        {"rule": "W184 for 3 then W232"},
        {"rule": ["gkl", "gkl@n0.01"]},
        {"rule": "gkl", "task": cs.Plurality(2)},
    ],
    ids=str,
)
def test_so_is_a_score_before_any_of_its_work(gpu, options):
    done = []
    with pytest.raises(cs.InputError, match="device='cpu'"):
        cs.score(**{"size": 9, **options}, samples=10, device="cuda", progress=done.append)
    assert not any(done)


@pytest.mark.parametrize("method", ["classic", "islands"])
@pytest.mark.parametrize(
    "options",
    [
        {"size": (5, 5)},
        {"radius": 4},
        {"states": 3},
        {"noise": 0.01},
        {"update": "serial"},
        {"task": cs.Plurality(2)},
    ],
    ids=str,
)
def test_so_is_a_search_before_its_first_generation_ends(gpu, method, options):
    seen = []
    with pytest.raises(cs.InputError, match="device='cpu'"):
        cs.evolve(
            **{"size": 3, "steps": 1, **options},
            method=method,
            watch=lambda *news: seen.append(news),
            device="cuda",
        )
    assert not seen
