"""The steering environments, against their libraries' checkers, `steer`, and a slow stepper."""

import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pettingzoo
import pytest
import reference
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from hypothesis import given, settings
from hypothesis import strategies as st
from pettingzoo.test import parallel_api_test, parallel_seed_test

import cellsteer as cs
from cellsteer.envs import DECLINE, SteeringEnv, SteeringParallelEnv, SteeringVectorEnv

pytestmark = pytest.mark.filterwarnings("error")

ID = "cellsteer/Steering-v0"
WORLD = cs.World("life", (9, 12))
SMALL = {"world": WORLD, "agents": 4, "target_density": 0.3}
OTHERS = [
    cs.World("W150", 11),
    cs.World("W30", 11, actuators="edges", region="inside", counted=0, written=1),
    cs.World("sirs", (5, 6)),
    cs.World("sirs", (5, 6), actuators="1:3x2:", region=":2x:", written=(0, 2)),
]
VARIANTS = [
    {},
    {**SMALL, "view": None},
    {**SMALL, "world": cs.World("life@m", (9, 12), boundary="dead"), "view": 5, "move": "walk"},
    *({**SMALL, "world": world, "view": view} for world in OTHERS for view in (3, None)),
]


@pytest.mark.parametrize("options", VARIANTS)
def test_gymnasiums_checker_passes(options):
    check_env(gymnasium.make(ID, render_mode="rgb_array", **options).unwrapped)


@pytest.mark.parametrize("options", VARIANTS)
def test_pettingzoos_checkers_pass(options):
    def make():
        return pettingzoo.make("parallel", ID, max_cycles=20, **options)

    parallel_api_test(make(), num_cycles=30)
    parallel_seed_test(make)


class Corner:
    """Copies the cell to the north-west."""

    view = 3

    def begin(self, setting):
        return lambda sight: sight.cells[..., 0, 0]


@pytest.mark.parametrize("move", ["jump", "walk"])
def test_a_seed_gives_the_worlds_that_steer_gives(move):
    world = cs.World("life@m", (9, 12))
    outcome = cs.steer(world, Corner(), agents=4, move=move, steps=10, replicas=5, rng=7)
    envs = gymnasium.make_vec(ID, 5, **{**SMALL, "world": world}, move=move)
    assert isinstance(envs, SteeringVectorEnv)
    seen, info = envs.reset(seed=7)
    np.testing.assert_array_equal(info["density"], outcome.density[:, 0])
    for densities in outcome.density.T[1:]:
        seen, rewards, *_ = envs.step(seen[..., 0, 0])
        assert seen in envs.observation_space
        np.testing.assert_array_equal(rewards, -abs(densities - 0.3))


@settings(max_examples=20)
@given(seed=st.integers(0, 999), boundary=st.sampled_from(["periodic", "dead"]))
def test_chosen_writes_come_before_the_step(seed, boundary):
    world = cs.World("life", (3, 5), boundary=boundary)
    env = SteeringEnv(world=world, agents=4, view=None, target_density=0.3)
    env.action_space.seed(seed)
    cells, _ = env.reset(seed=seed)
    for _ in range(4):
        action = env.action_space.sample()
        for row, column, value in action.reshape(-1, 3):
            if value != DECLINE:
                cells[row, column] = value
        expected = world.rule.table[reference.codes(cells, 1, boundary)]
        cells, reward, *_ = env.step(action)
        np.testing.assert_array_equal(cells, expected)
        assert reward == pytest.approx(-abs(expected.mean() - 0.3))


class Script:
    """Makes the writes that it is given, each a place and a state."""

    view = None

    def __init__(self, writes):
        self.writes = writes

    def begin(self, _):
        return lambda sight: [self.writes[sight.step]]


@pytest.mark.parametrize("world", OTHERS, ids=repr)
def test_any_sampled_action_is_legal_and_writes_what_the_manual_says(world):
    env = SteeringEnv(world=world, agents=3, view=None, target_density=0.3)
    env.action_space.seed(0)
    actions = [env.action_space.sample() for _ in range(20)]
    states = dict(enumerate(world.written)) | {env.decline: cs.PASS}
    writes = [
        [
            [*(at if world.actuators is None else np.argwhere(world.actuators)[at[0]]), states[i]]
            for *at, i in action.reshape(3, -1)
        ]
        for action in actions
    ]
    assert {write[-1] for step in writes for write in step} == {*world.written, cs.PASS}
    expected = cs.steer(world, Script(writes), agents=3, steps=20, frames=True, rng=5).frames
    env.reset(seed=5)
    for action, frame in zip(actions, expected[1:], strict=True):
        cells, reward, *_ = env.step(action)
        np.testing.assert_array_equal(cells, frame)
        measured = frame if world.region is None else frame[world.region]
        assert reward == pytest.approx(-abs((measured == world.counted).mean() - 0.3))


def test_an_action_out_of_range_is_told_what_this_world_takes():
    env = SteeringEnv(world=OTHERS[1], agents=1, view=None)
    env.reset(seed=0)
    with pytest.raises(cs.InputError, match="number, below 2, and 0 to 1, where 1 declines"):
        env.step([0, DECLINE])


def test_the_last_of_256_states_is_observed_as_it_is():
    world = cs.World("B/S/C256", (3, 3), shares=np.arange(256) == 255)
    env = SteeringEnv(world=world, agents=1)
    views, _ = env.reset(seed=0)
    assert views in env.observation_space
    assert (views == 255).all()


def test_frames_have_the_rules_colours_and_a_ring_is_a_strip():
    rule = cs.Rule.parse("sirs").with_legend(colours=["#010203", "#040506", "#070809"])
    env = SteeringEnv("rgb_array", world=cs.World(rule, (2, 2)))
    env.reset(options={"start": [[0, 1], [2, 0]]})
    assert env.render()[::200, ::200].tolist() == [[[1, 2, 3], [4, 5, 6]], [[7, 8, 9], [1, 2, 3]]]
    env = SteeringEnv("rgb_array", world=cs.World("W90", 500))
    env.reset()
    assert env.render().shape == (16, 500, 3)


@pytest.mark.parametrize("world", [WORLD, OTHERS[1], OTHERS[3]], ids=repr)
@pytest.mark.parametrize("view", [3, None])
def test_one_world_in_a_vector_is_gymnasiums_own_vector_of_one(view, world):
    options = {**SMALL, "world": world, "view": view}
    options |= {"max_episode_steps": 3, "render_mode": "rgb_array"}
    ours = gymnasium.make_vec(ID, 1, **options)
    theirs = gymnasium.make_vec(ID, 1, vectorization_mode="sync", **options)
    assert ours.observation_space == theirs.observation_space
    assert ours.action_space == theirs.action_space
    assert ours.metadata["autoreset_mode"] == theirs.metadata["autoreset_mode"]
    ours.action_space.seed(0)
    assert data_equivalence(ours.reset(seed=1), theirs.reset(seed=1), exact=True)
    for _ in range(10):
        actions = ours.action_space.sample()
        assert data_equivalence(ours.step(actions), theirs.step(actions), exact=True)
        assert data_equivalence(ours.render(), theirs.render(), exact=True)


def test_vector_wrappers_see_whole_episodes():
    envs = RecordEpisodeStatistics(gymnasium.make_vec(ID, 3, max_episode_steps=4, **SMALL))
    envs.reset(seed=0)
    for _ in range(9):
        envs.step(np.ones((3, 4), int))
    assert list(envs.length_queue) == [4] * 6
    assert len(set(envs.return_queue)) == 6


@pytest.mark.parametrize("view", [3, None])
def test_many_agents_play_the_same_game_as_one_learner(view):
    one, many = SteeringEnv(**SMALL, view=view), SteeringParallelEnv(3, **SMALL, view=view)
    one.action_space.seed(0)
    for seed in (5, None):
        one.reset(seed=seed)
        many.reset(seed=seed)
        for step in range(3):
            action = one.action_space.sample()
            seen, reward, *_ = one.step(action)
            shares = zip(many.agents, action.reshape(4, -1).squeeze(), strict=True)
            views, rewards, _, truncated, _ = many.step(dict(reversed(list(shares))))
            assert (np.array(list(views.values())) == seen).all()
            assert views["agent_3"] in many.observation_space("agent_3")
            assert set(rewards.values()) == {reward}
            assert set(truncated.values()) == {step == 2}
        assert many.state() in many.state_space
        with pytest.raises(ResetNeeded):
            many.step({})


def test_a_frame_shows_the_start_with_live_cells_dark():
    start = cs.random_cells(WORLD.shape, rng=0)
    for env in (
        kind(render_mode="rgb_array", **SMALL) for kind in (SteeringEnv, SteeringParallelEnv)
    ):
        env.reset(options={"start": start})
        frame = env.render()
        scale = len(frame) // len(start)
        np.testing.assert_array_equal(
            frame.max(axis=-1) < 128, np.kron(start, np.ones((scale,) * 2))
        )


@pytest.mark.parametrize(
    ("view", "action", "message"),
    [
        (3, [1] * 5, r"shape \(5,\); give \(4,\)"),
        (3, [0, 1, -1, 2], r"action\[2\]=-1 is out of range"),
        (3, [0, 1, 3, 2], r"action\[2\]=3 is out of range"),
        (3, [0, 0.5, 1, 2], "not an integer"),
        (None, [0, 0, 1] * 3 + [9, 0, 1], r"action\[9\]=9 .* on the lattice"),
    ],
)
def test_bad_actions_are_named(view, action, message):
    env = SteeringEnv(**SMALL, view=view)
    env.reset(seed=0)
    with pytest.raises(cs.InputError, match=message):
        env.step(action)


@pytest.mark.parametrize(
    "options",
    [
        {"world": "life"},
        {"agents": 0},
        {"view": 4},
        {"move": "walk", "view": None},
        {"target_density": 2},
        {"render_mode": "human"},
        {"num_envs": 0},
        {"max_episode_steps": 0},
    ],
)
def test_bad_settings_are_named(options):
    with pytest.raises(cs.InputError, match=f"{next(iter(options))}="):
        SteeringVectorEnv(**options).reset()


def test_misuse_is_named():
    envs, many = SteeringVectorEnv(2, **SMALL), SteeringParallelEnv(**SMALL)
    with pytest.raises(ResetNeeded):
        envs.step(envs.action_space.sample())
    with pytest.raises(cs.InputError, match="start together"):
        envs.reset(options={"reset_mask": np.array([True, False])})
    with pytest.raises(cs.InputError, match="seed="):
        envs.reset(seed=[1, 2])
    many.reset()
    with pytest.raises(cs.InputError, match="agent_1"):
        many.step({"agent_0": 1})


@pytest.mark.parametrize("missing", ["gymnasium", "pettingzoo"])
def test_importing_without_the_extra_names_it(missing):
    code = f"import sys; sys.modules[{missing!r}] = None; import cellsteer, cellsteer.envs"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert f"needs {missing}, from the extra rl" in done.stderr


@pytest.mark.parametrize("view", [3, None])
def test_a_pickled_environment_goes_on_with_its_episode(view):
    settings = {"world": cs.World("life", (12, 12)), "agents": 3, "view": view}
    single = gymnasium.make("cellsteer/Steering-v0", **settings)
    vector = gymnasium.make_vec("cellsteer/Steering-v0", 2, **settings)
    parallel = SteeringParallelEnv(**settings)
    each = {agent: parallel.action_space(agent).sample() for agent in parallel.possible_agents}
    actions = single.action_space.sample(), vector.action_space.sample(), each
    for env, action in zip((single, vector, parallel), actions, strict=True):
        env.reset(seed=0)
        env.step(action)
        twin = pickle.loads(pickle.dumps(env))
        np.testing.assert_equal(twin.step(action), env.step(action))
        np.testing.assert_equal(twin.reset(), env.reset())
