"""What each of the five rovers promises."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cellsteer as cs

PLANNERS = [cs.Planner, cs.RichPlanner, cs.Explorer]


def run(text, rover, rng=0, **options):
    return cs.Mission(cs.Terrain.parse(text), rover, rng=rng, **options).run()


class Watched:
    """Note each action, and what lay that way."""

    def __init__(self, rover):
        self.rover, self.camera, self.ways, self.aims = (
            rover,
            getattr(rover, "camera", None),
            [],
            [],
        )

    def act(self, percept):
        self.ways.append(self.rover.act(percept))
        self.aims.append(percept.look(self.ways[-1]))
        return self.ways[-1]


def test_the_random_rover_goes_straight_left_or_right_equally():
    rover = Watched(cs.RandomRover())
    run("S" + "." * 999 + "R", rover, max_moves=3001)
    turns = np.bincount(np.diff(rover.ways) % 4) / 3000
    assert turns[2] == 0
    np.testing.assert_allclose(turns[[0, 1, 3]], 1 / 3, atol=0.03)


@given(st.integers(0, 9999))
def test_on_open_ground_the_planner_walks_straight_to_a_nearest_rock(seed):
    terrain = cs.Terrain.random(rng=seed)
    log = cs.Mission(terrain, cs.Planner(), rng=seed).run()
    before = 0
    for tick in np.unique(log.grabs[:, 0]):
        left = log.grabs[log.grabs[:, 0] >= tick, 2:]
        assert tick - before == max(abs(left - log.paths[0][before]).sum(axis=1).min() - 1, 1)
        before = tick
    assert log.ending == "collected"


def test_the_planner_breaks_ties_at_random():
    firsts = Counter(run("R..S..R", cs.Planner(), seed).paths[0][1, 1] for seed in range(200))
    assert 75 < firsts[2] == 200 - firsts[4] < 125


@pytest.mark.parametrize("make", PLANNERS)
@pytest.mark.parametrize("slip", [0, 0.2, 0.9])
def test_a_far_rock_beats_a_near_pit(make, slip):
    assert run("XS" + "." * 60 + "R", make(), slip=slip, rng=1).ending == "collected"


@pytest.mark.parametrize("make", PLANNERS)
def test_a_planner_tries_even_a_hopeless_crossing(make):
    rover, ledge = Watched(make()), "X" * 300
    log = run(f"{ledge}\nS{'.' * 298}R\n{ledge}", rover, slip=0.2)
    assert (log.ending, set(rover.ways)) == ("fallen", {1})


def test_a_planner_that_always_slips_does_not_stand_still():
    assert run("XS" + "." * 60 + "R", cs.Planner(), slip=1).ending != "max_moves"
    assert run("S" + "." * 20 + "R", cs.Planner(), slip=1).ending == "collected"


def test_with_slip_the_planner_takes_the_safe_way_round():
    cliff = ".......\n.......\nS.....R\nXXXXXXX"
    endings = {run(cliff, cs.Planner(), seed, slip=0.2).ending for seed in range(50)}
    assert endings == {"collected"}


@given(st.sampled_from(PLANNERS), st.sampled_from([0, 0.01, 0.2, 0.5]), st.integers(0, 9999))
def test_planners_finish_and_never_aim_at_a_pit(make, slip, seed):
    terrain = cs.Terrain.random((8, 9), rocks=5, walls=0.2, pits=8, starts=2, rng=seed)
    team = [Watched(make()), Watched(make())]
    log = cs.Mission(terrain, team, slip=slip, rng=seed).run()
    assert log.ending in ("collected", "unreachable", "fallen" if slip else None)
    assert "pit" not in team[0].aims + team[1].aims


@pytest.mark.parametrize("seed", range(5))
def test_five_rocks_beat_one_that_is_slightly_nearer(seed):
    text = "...........R.\nR....S.....RR\n...........RR"
    assert run(text, cs.Planner(), seed).grabs[0, 3] == 0
    rich = run(text, cs.RichPlanner(), seed)
    assert (rich.grabs[-1, 3], rich.ending) == (0, "collected")


def test_rocks_that_a_wall_keeps_apart_are_no_rich_area():
    rows = [
        "........R#R",
        "..R..S..##R",
        "........##R",
        "........##R",
        *["........##."] * 9,
        "." * 11,
    ]
    assert run("\n".join(rows), cs.RichPlanner()).grabs[0, 2:].tolist() == [1, 2]


def test_the_rich_planner_gathers_sooner_on_clustered_maps():
    rovers = {"nearest": cs.Planner, "rich": cs.RichPlanner}
    found = cs.compare_rovers(rovers, maps=60, shape=(33, 33), rocks=24, clusters=4, rng=5)
    assert (found.rocks[..., -1] == 24).all()
    nearest, rich = (24 - found.rocks).sum(axis=2)
    gains = nearest - rich
    assert gains.mean() > 3 * gains.std(ddof=1) / np.sqrt(60)


@pytest.mark.parametrize("camera", [1, 3])
@pytest.mark.parametrize("slip", [0, 0.2])
def test_the_explorer_finishes_in_mazes(camera, slip):
    rovers = {"explorer": lambda: cs.Explorer(camera)}
    found = cs.compare_rovers(rovers, maps=5, shape=(15, 15), maze=True, slip=slip, rng=0)
    assert (found.endings == "collected").all()
    assert found.moves.max() < 4 * 127  # A tour of the maze passes each of its patches twice.


def test_the_explorer_cannot_use_what_it_has_not_seen():
    for seed in range(10):
        west, east = (run(t, cs.Explorer(2), seed) for t in ("R.....S......", "......S.....R"))
        assert np.array_equal(west.paths[0][:5], east.paths[0][:5])


def test_the_explorer_returns_to_a_rock_that_it_saw():
    for seed in range(10):
        log = run("." * 9 + "R..S.R" + "." * 9, cs.Explorer(3), seed)
        assert log.moves == 4


@pytest.mark.parametrize("prices", [{}, {"reward": -0.1, "discount": 0.9}])
@pytest.mark.parametrize("slip", [0, 0.2])
def test_practice_brings_the_learners_values_to_the_plans(slip, prices):
    terrain, learner = cs.Terrain.parse("...R\n.#.X\nS..."), cs.QLearner(**prices, exploration=0.5)
    exact, errors = cs.plan(terrain, slip=slip, **prices).values, []
    for moves in 100, 100_000 if slip else 5000:
        learner.practise(terrain, moves, slip=slip, rng=moves)
        errors.append(np.nanmax(abs(learner.values(terrain) - exact)))
    assert errors[1] < (0.05 if slip else 1e-12) < errors[0]


def test_missions_with_slip_teach_the_plans_values_next_to_a_rock_too():
    terrain, learner = cs.Terrain.parse("S..R"), cs.QLearner(exploration=0.5)
    for seed in range(500):
        cs.Mission(terrain, learner, slip=0.6, rng=seed).run()
    assert abs(learner.values(terrain) - cs.plan(terrain, slip=0.6).values).max() < 0.03


def test_the_learner_improves_from_mission_to_mission():
    terrain, learner = cs.Terrain.parse("S.#..\n..#..\n.X...\n....R"), cs.QLearner(exploration=0)
    logs = [cs.Mission(terrain, learner, rng=seed).run() for seed in range(60)]
    assert "fallen" in {log.ending for log in logs}
    assert {(log.moves, log.ending) for log in logs[-10:]} == {(6, "collected")}
    assert learner.values(terrain)[0, 0] == pytest.approx(cs.plan(terrain).values[0, 0])


@pytest.mark.parametrize(
    "make",
    [
        lambda: cs.Explorer(0),
        lambda: cs.RichPlanner(0),
        lambda: cs.QLearner(reward=0.1),
        lambda: cs.QLearner(exploration=2),
        lambda: cs.QLearner().practise("SR"),
        lambda: cs.QLearner().practise(cs.Terrain.parse("R#")),
    ],
)
def test_bad_settings(make):
    with pytest.raises(cs.InputError):
        make()


@pytest.mark.parametrize(
    "kind", [cs.RandomRover, cs.Planner, cs.RichPlanner, cs.Explorer, cs.QLearner]
)
def test_a_subclass_may_keep_notes_of_its_own(kind):
    class Diarist(kind):
        def act(self, percept):
            percept.memory["last_seen"] = percept.position
            return super().act(percept)

    terrain = cs.Terrain.random(6, rocks=3, rng=0)
    plain, noting = (cs.Mission(terrain, make(), rng=0).run() for make in (kind, Diarist))
    assert noting.paths[0].tolist() == plain.paths[0].tolist()


@pytest.mark.parametrize("kind", [cs.Planner, cs.RichPlanner, cs.QLearner])
def test_rovers_that_need_the_whole_map_refuse_a_camera(kind):
    rover = kind()
    rover.camera = 1
    with pytest.raises(cs.InputError, match="needs the whole map"):
        cs.Mission(cs.Terrain.random(rng=0), rover).run()


def test_the_learner_takes_no_credit_for_moves_that_overruled_it():
    terrain, learner = cs.Terrain.parse("X...S...R"), cs.QLearner()
    learner.practise(terrain, 2000, rng=0)
    before = learner.values(terrain)
    mission = cs.Mission(terrain, learner, rng=0)
    mission.tick()
    while not mission.done:
        mission.tick(3)
    assert mission.ending == "fallen"
    assert learner.values(terrain).tolist() == before.tolist()
