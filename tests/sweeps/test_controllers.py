"""A user's own controllers in the experiment `steer`."""

import sys
import threading
from functools import partial

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import cellsteer as cs
from cellsteer.sweeps import changes, sweeping

FIXED = {"rule": "I", "shape": 6, "steps": 10}
WORLD = cs.World("I", (6, 6))
SCALE = 1
BEGUN = []


class Coin:
    view = 1

    def __init__(self, target_density=0.5, gain=1):
        self.target_density, self.gain = target_density, gain

    def begin(self, setting):
        chance = SCALE * self.gain * self.target_density
        return lambda sight: sight.random(setting.writes) < chance


class Careless:
    """It keeps its memory in itself, shares one stream among replicas, and counts its runs."""

    view = 1

    def __init__(self, rng=0):
        self.stream = np.random.default_rng(rng)

    def begin(self, setting):
        BEGUN.append(setting.replicas)
        return lambda _: self.stream.integers(2, size=(setting.replicas, setting.writes))


def sweep(vary, folder, repetitions=2, threads=1, **fixed):
    options = {"repetitions": repetitions, "out": folder, "rng": 1, "threads": threads}
    return cs.sweep("steer", vary, fixed=FIXED | fixed, **options)


def test_each_controller_gets_the_parameters_that_it_takes(tmp_path):
    listed = [Coin, partial(Coin, gain=2), Coin(0.9), "lookahead"]
    swept = sweep({"controller": listed, "gain": [0.5, 1]}, tmp_path, target_density=0.4)
    table = swept.to_frame()
    assert len(table) == 16
    for number, row in table.iterrows():
        given, made = {
            "Coin": (Coin, Coin(0.4, row.gain)),
            "Coin(gain=2)": (listed[1], Coin(0.4, 2)),
            "Coin(target_density=0.9, gain=1)": (Coin(0.9), Coin(0.9)),
            "lookahead": (None, cs.Lookahead(target_density=0.4)),
        }[row.controller]
        assert row.held == cs.steer(WORLD, made, steps=10, rng=row.seed).held
        assert row.held == cs.replay(tmp_path, number, controller=given).held
    with pytest.raises(cs.InputError, match="your controller Coin; give it"):
        cs.replay(tmp_path, 0)


def test_no_run_affects_another_on_any_number_of_threads(tmp_path):
    vary = {"controller": {"object": Careless(), "class": Careless}}
    table = sweep(vary, tmp_path / "a", 30, threads=2).to_frame()
    assert_frame_equal(table, sweep(vary, tmp_path / "b", 30).to_frame())
    for row in table.itertuples():
        made = Careless(row.seed if row.controller == "class" else 0)
        assert row.held == cs.steer(WORLD, made, steps=10, rng=row.seed).held
    assert sweep(vary, tmp_path / "a", 31).computed == 2, "a count of runs is no change of code"


def test_changed_code_is_refused_while_other_controllers_come_and_go(tmp_path, monkeypatch):
    grow = partial(sweep, folder=tmp_path, target_density=0.4)
    grow({"controller": ["lookahead"]})
    assert grow({"controller": ["lookahead", Coin]}).computed == 2
    assert grow({"controller": ["lookahead"]}, repetitions=3).computed == 1
    assert grow({"controller": [Careless, "lookahead"]}).computed == 2
    with monkeypatch.context() as patch:
        patch.setitem(globals(), "SCALE", 2)
        with pytest.raises(cs.InputError, match="SCALE, in the controller Coin, has changed"):
            grow({"controller": [Coin]})
    assert grow({"controller": [Coin]}).computed == 0


def test_an_object_is_known_by_its_values(tmp_path):
    sweep({"controller": {"mine": Coin(0.2)}}, tmp_path / "a")
    with pytest.raises(cs.InputError, match="target_density, in the controller mine, has changed"):
        sweep({"controller": {"mine": Coin(0.3)}}, tmp_path / "a")
    ours = partial(sweep, {}, tmp_path / "b")
    assert ours(controller=cs.Lookahead(target_density=0.3)).computed == 2
    assert ours(3, controller=cs.Lookahead(target_density=0.3)).computed == 1
    with pytest.raises(cs.InputError, match="different sweep"):
        ours(controller=cs.Lookahead(target_density=0.2))


def test_under_another_python_a_controller_is_known_by_its_results(tmp_path, monkeypatch):
    sweep({"controller": [Coin]}, tmp_path)
    monkeypatch.setattr(sys.implementation, "cache_tag", "cpython-399")
    with pytest.raises(cs.InputError, match=r"runs of Coin must be checked; list"):
        sweep({"controller": [Careless]}, tmp_path)
    with monkeypatch.context() as patch:
        patch.setitem(globals(), "SCALE", 2)
        with pytest.raises(cs.InputError, match="no longer gives the stored"):
            sweep({"controller": [Coin]}, tmp_path)
    assert sweep({"controller": [Coin]}, tmp_path, 3).computed == 1


def test_a_later_release_makes_again_the_runs_that_it_touches(tmp_path, monkeypatch):
    vary = {"controller": [Coin], "agents": [1, 2]}
    before = sweep(vary, tmp_path).to_frame()
    later = changes.Change(changes.REVISION + 1, "steer", "why", lambda given: given["agents"] == 2)
    monkeypatch.setattr(changes, "CHANGES", [later])
    monkeypatch.setattr(sweeping, "REVISION", later.revision)
    swept = sweep(vary, tmp_path)
    assert (swept.revised, swept.failed) == (2, 0)
    assert swept.to_frame().held.equals(before.held)


def test_a_controller_may_have_a_parameter_of_a_model_that_is_not_in_the_grid(tmp_path):
    def make(temperature):
        return Coin(temperature)

    vary = {"controller": [make], "temperature": [0, 1]}
    assert sweep(vary, tmp_path / "a", steps=50).summary()["mean"].tolist() == [0, 1]
    with pytest.raises(cs.InputError, match="temperature is a parameter of both make and"):
        sweep(vary, tmp_path / "b", rule="ising")


def locked():
    coin = Coin()
    coin.lock = threading.Lock()
    return coin


@pytest.mark.parametrize(
    ("vary", "words"),
    [
        ({"controller": [3]}, "controller=3 is not a controller"),
        ({"controller": [Coin(), Coin()]}, "two controllers go by the name"),
        ({"controller": {"team": Coin}}, "two controllers go by the name team"),
        ({"controller": {"mine": "team"}}, "has a name"),
        ({"controller": [lambda: None]}, "made None, which is no controller"),
        ({"controller": [lambda bias: Coin(bias)]}, "missing a required argument: 'bias'"),
        ({"controller": [Coin], "gains": [1]}, "did you mean|not a parameter"),
        ({"controller": [Careless], "target_density": [1]}, "no target_density to set"),
        ({"controller": [lambda noise: Coin(noise)], "noise": [0]}, "parameter of both"),
        ({"controller": [locked()]}, "cannot be copied"),
    ],
)
def test_a_mistake_is_refused_before_any_run(vary, words, tmp_path):
    with pytest.raises(cs.InputError, match=words):
        sweep(vary, tmp_path / "out")
    assert not (tmp_path / "out").exists()
