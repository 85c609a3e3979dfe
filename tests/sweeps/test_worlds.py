"""The experiments `steer` and `learn` in rings, many states, actuators and regions."""

import numpy as np
import pytest
from PIL import Image

import cellsteer as cs

CHANCES = [1, 1, 0.5, 0, 0, 1, 0, 0, 0, 0]


def rows(experiment, vary, fixed, folder):
    swept = cs.sweep(experiment, vary, fixed=fixed, repetitions=6, out=folder, rng=1, threads=1)
    assert swept.failed == 0
    return swept.to_frame().itertuples()


def test_a_steered_ring_is_as_a_call_of_its_own(tmp_path):
    vary = {"actuators": ["edges", "2:9"], "counted": [0, 1], "density": [0.2, 0.7]}
    fixed = {"rule": "W150", "shape": 16, "region": "inside", "strategy": CHANCES, "steps": 20}
    for row in rows("steer", vary, fixed, tmp_path):
        own = {"actuators": row.actuators, "region": "inside", "counted": row.counted}
        alone = cs.steer(cs.World("W150", 16, row.density, **own), CHANCES, steps=20, rng=row.seed)
        assert row.held == alone.held
        assert row.final_density == (alone.cells[1:-1] == row.counted).mean()


def test_an_epidemic_is_learned_as_by_a_call_of_its_own(tmp_path):
    region = np.tri(6, dtype=bool)
    vary = {"method": ["flip", "feedback"], "written": ["recovered", [0, "recovered"]]}
    fixed = {"rule": "sirs", "shape": 6, "shares": [0.5, 0.5], "counted": "susceptible"}
    fixed |= {"region": region, "target_count": 2, "epochs": 10, "recovery": 0.4}
    for row in rows("learn", vary, fixed, tmp_path):
        own = {"region": region, "counted": 0, "written": 2 if row.written[0] == "r" else (0, 2)}
        world = cs.World("sirs(recovery=0.4)", (6, 6), shares=[0.5, 0.5], **own)
        alone = cs.learn(world, target_count=2, epochs=10, method=row.method, rng=row.seed)
        assert row.final_density == (alone.cells[region] == 0).mean()
        assert [getattr(row, f"p{m}") for m in range(10)] == alone.probabilities.tolist()


def test_the_options_of_flips_are_varied(tmp_path):
    vary, fixed = {"undo": [False, True], "acting": [False, True]}, {"target_count": 2, "epochs": 9}
    for row in rows("learn", vary, fixed | {"rule": "I", "shape": 6}, tmp_path):
        own = {"undo": row.undo, "acting": row.acting, "rng": row.seed}
        alone = cs.learn(cs.World("I", (6, 6)), **fixed, **own)
        assert [getattr(row, f"p{m}") for m in range(10)] == alone.probabilities.tolist()


def test_a_strategy_from_feedback_keeps_its_number_of_agents(tmp_path):
    world, fixed = cs.World("I", (6, 6)), {"rule": "I", "shape": 6, "steps": 5}
    lesson = cs.learn(world, target_count=3, method="feedback", agents=3, epochs=5, rng=0)
    cs.sweep("steer", fixed=fixed | {"strategy": lesson}, out=tmp_path / "a")
    assert cs.replay(tmp_path / "a", 0).agents == 3
    with pytest.raises(cs.InputError, match="fix or vary agents"):
        cs.sweep("steer", {"strategy": [lesson, CHANCES]}, fixed=fixed, out=tmp_path / "b")


def test_a_file_gives_masks_as_text_lists_or_files(tmp_path):
    ends = np.array([1, 0, 0, 0, 0, 1], np.uint8)
    np.save(tmp_path / "ends.npy", ends)
    Image.fromarray(255 * ends[None]).save(tmp_path / "inside.png")
    (tmp_path / "ring.toml").write_text(
        'experiment = "steer"\n[fixed]\nrule = "W90"\nshape = 6\nsteps = 1\n'
        f'strategy = {CHANCES}\nregion = "inside.png"\n[vary]\nactuators = ["0,-1", "ends.npy"]'
    )
    cs.sweep(**cs.read_experiment(tmp_path / "ring.toml"), out=tmp_path / "out")
    for row in range(2):
        world = cs.replay(tmp_path / "out", row).world
        assert world == cs.World("W90", 6, actuators=ends, region=1 - ends)


@pytest.mark.parametrize(
    ("vary", "words"),
    [
        ({"region": ["edges", "20x20"]}, "at region='20x20': .* past the end"),
        ({"counted": ["infected", "ill"]}, "counted='ill' is no state"),
        ({"density": [0.3]}, "shares="),
        ({"actuators": [[1, 0]]}, r"actuators has shape \(2,\)"),
    ],
)
def test_a_wrong_world_is_refused_before_any_run(vary, words, tmp_path):
    fixed = {"rule": "sirs", "shape": 6, "strategy": CHANCES}
    with pytest.raises(cs.InputError, match=words):
        cs.sweep("steer", vary, fixed=fixed, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()
