"""The rover's environment, against Gymnasium's checker, worked examples and missions."""

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

import cellsteer as cs
from cellsteer.envs import RoverEnv

pytestmark = pytest.mark.filterwarnings("error")

ID = "cellsteer/Rover-v0"
MAP = "R..R\nX#..\nS..."
NORTH, EAST, SOUTH, WEST = range(4)


@pytest.mark.parametrize("options", [{}, {"terrain": MAP, "slip": 0.2, "camera": 1}])
def test_gymnasiums_checker_passes(options):
    check_env(gymnasium.make(ID, render_mode="rgb_array", **options).unwrapped)


@pytest.mark.parametrize(
    ("ways", "rewards"),
    [
        ([EAST, EAST, NORTH, NORTH, WEST], [-0.1, -0.1, -0.1, 0.9, 0.9]),
        ([SOUTH, NORTH], [-0.1, -1.1]),
    ],
    ids=["rocks", "pit"],
)
def test_rewards_and_endings(ways, rewards):
    env = gymnasium.make(ID, terrain=MAP, reward=-0.1)
    env.reset(seed=0)
    _, earned, ended, truncated, _ = zip(*(env.step(np.array(way)) for way in ways), strict=True)
    assert earned == pytest.approx(rewards)
    assert ended == (False,) * (len(ways) - 1) + (True,)
    assert not any(truncated)


@pytest.mark.parametrize(
    ("camera", "picture"), [(None, "R..R X#.. .@.."), (1, "X#. .@. ###")], ids=["map", "camera"]
)
def test_the_layers_show_the_map(camera, picture):
    env = RoverEnv(MAP, camera=camera)
    env.reset(seed=0)
    symbols = np.array([list(row) for row in picture.split()])
    np.testing.assert_array_equal(env.step(EAST)[0], [symbols == symbol for symbol in "#RX@"])


@pytest.mark.parametrize("seed", range(3))
def test_a_seed_gives_the_mission_of_that_seed(seed):
    log = cs.Mission(cs.Terrain.random(rng=seed), cs.Planner(), slip=0.2, rng=seed).run()
    env, planner = RoverEnv(slip=0.2), cs.Planner()
    env.reset(seed=seed)
    for position in log.paths[0][1:]:
        layers, _, ended, _, info = env.step(planner.act(env.mission.percept()))
        np.testing.assert_array_equal(np.argwhere(layers[-1]), [position])
    assert ended
    assert info == {"grabbed": 10}


def test_frames_keep_their_size_and_follow_the_rover():
    env = RoverEnv(MAP, render_mode="rgb_array")
    env.reset()
    before = env.render()
    env.step(EAST)
    after = env.render()
    assert before.shape == after.shape == (400, 400, 3)
    assert (before != after).any()


@pytest.mark.parametrize(("claw", "best"), [(True, 0.788), (False, 0.705)])
def test_without_the_claw_the_plans_value_is_the_return(claw, best):
    terrain = cs.Terrain.parse("...R\n.#.X\nS...")
    env, ways = RoverEnv(terrain, slip=0.2, claw=claw), cs.plan(terrain, slip=0.2).policy.argmax(2)
    total, episodes = 0, 1000
    for seed in range(episodes):
        (layers, _), ended = env.reset(seed=seed), False
        while not ended:
            layers, reward, ended, *_ = env.step(ways[layers[-1] == 1][0])
            total += reward
    assert total / episodes == pytest.approx(best, abs=0.025)


def test_a_camera_allows_a_new_terrain_of_any_shape():
    env = RoverEnv(camera=1)
    env.reset(options={"terrain": "S.R"})
    assert env.step(EAST)[1:3] == (0.96, True)


def test_mistakes_are_named():
    env = RoverEnv(MAP)
    with pytest.raises(ResetNeeded):
        env.step(EAST)
    with pytest.raises(cs.InputError, match="not a map"):
        RoverEnv(7)
    with pytest.raises(cs.InputError, match="no rock"):
        RoverEnv("S#R").reset()
    with pytest.raises(cs.InputError, match=r"shape \(1, 3\)"):
        env.reset(options={"terrain": "S.R"})
    env.reset()
    with pytest.raises(cs.InputError, match="0, 1, 2 or 3"):
        env.step(4)
