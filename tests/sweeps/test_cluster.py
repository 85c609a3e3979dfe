"""Sweeps on a real `dask scheduler` and `dask worker`s, each in a folder of its own."""

import importlib
import json
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from functools import partial

import psutil
import pytest
from pandas.testing import assert_frame_equal

import cellsteer as cs
from cellsteer.sweeps import cluster as cluster_module

distributed = pytest.importorskip("distributed")

# Dask serves metrics at the dashboard's address even when there is no dashboard.
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
BARE_DASK = """
import runpy, sys
sys.modules["cellsteer"] = None  # Importing it now fails.
runpy.run_module("dask", run_name="__main__")
"""
ALLOWED_FAILURES = 1
SCHEDULER_SETTINGS = {
    "DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": str(ALLOWED_FAILURES),
    # A fetch from a worker that has just died waits this long: by default, 30 seconds.
    "DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "3s",
}
STEER = {"rule": "life", "shape": 20, "steps": 50, "strategy": [0.5] * 10}
MODEL = """
import os
import numpy as np
import {helper} as helper

def noise(rng):
    return np.random.default_rng(rng).normal()

def walk(drift, rng):
    return {{"end": drift + noise(rng), "label": helper.__name__}}

def fatal(a):
    if a == 30:
        os._exit(1)
    return a
"""
COIN = """
class Coin:
    view = 1

    def __init__(self, bias):
        self.bias = bias

    def begin(self, setting):
        return lambda sight: sight.random(setting.writes) < self.bias
"""


class Cluster:
    """Its scheduler has no cellsteer, and needs none."""

    def __init__(self, folders, stack):
        self.folders, self.stack, self.workers = folders, stack, {}
        file = folders.mktemp("address") / "scheduler.json"
        self.scheduler = self.start("scheduler", "--port", "0", "--scheduler-file", file, bare=True)
        while not (file.exists() and file.read_text().endswith("}")):
            assert self.scheduler.poll() is None
            time.sleep(0.05)
        self.address = json.loads(file.read_text())["address"]
        self.client = stack.enter_context(distributed.Client(self.address, set_as_default=False))

    def start(self, *arguments, bare=False):
        process = subprocess.Popen(
            [
                sys.executable,
                *(("-c", BARE_DASK) if bare else ("-m", "dask")),
                *arguments,
                *LOOPBACK,
            ],
            cwd=self.folders.mktemp(arguments[0]),
            env=os.environ | (SCHEDULER_SETTINGS if arguments[0] == "scheduler" else {}),
        )
        self.stack.enter_context(process)
        self.stack.callback(process.kill)
        return process

    def add_worker(self, bare=False):
        process = self.start("worker", self.address, "--nthreads", "1", "--no-nanny", bare=bare)
        self.workers[process.pid] = process

    def staff(self, count):
        for _ in range(count - sum(worker.poll() is None for worker in self.workers.values())):
            self.add_worker()
        self.client.wait_for_workers(count, timeout=120)

    def kill_a_busy_worker(self):
        pids = self.client.run(os.getpid)
        for address, tasks in self.client.processing().items():
            if tasks:
                victim = self.workers[pids[address]]
                victim.kill()
                return victim.wait()
        return None


@contextmanager
def started(folders):
    with ExitStack() as stack:
        yield Cluster(folders, stack)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with started(tmp_path_factory) as cluster:
        yield cluster


@pytest.fixture
def local_module(tmp_path, monkeypatch):
    """Write and import a module that only this process can find."""

    def make(name, text):
        (tmp_path / f"{name}.py").write_text(text)
        monkeypatch.syspath_prepend(tmp_path)
        return importlib.import_module(name)

    return make


@pytest.mark.parametrize("kind", ["built-in", "function"])
def test_a_worker_killed_midway_changes_nothing(kind, cluster, local_module, tmp_path):
    def kill_once(done):
        if done > 0.1 and not killed and cluster.kill_a_busy_worker():
            killed.append(done)

    if kind == "built-in":
        vary = {"agents": [1, 5, 9], "density": [0.2, 0.6]}
        call, scheduler = partial(cs.sweep, "steer", vary, fixed=STEER), cluster.address
        call = partial(call, repetitions=5000, rng=0)
    else:
        walk = local_module("walking", MODEL.format(helper="math")).walk
        call = partial(cs.sweep, walk, {"drift": [0, 1.5]}, repetitions=20_000, rng=0)
        scheduler = cluster.client
    cluster.staff(2)
    killed = []
    remote = call(out=tmp_path / "remote", scheduler=scheduler, progress=kill_once)
    assert 0.1 < killed[0] < 1
    assert remote.failed == 0
    assert_frame_equal(remote.to_frame(), call(out=tmp_path / "local", threads=1).to_frame())


def test_a_controller_from_a_local_file_is_sent_to_the_workers(cluster, local_module, tmp_path):
    cluster.staff(2)
    vary = {"controller": [local_module("coins", COIN).Coin], "bias": [0.2, 0.8]}
    fixed = {"rule": "I", "shape": 6, "steps": 10}
    call = partial(cs.sweep, "steer", vary, fixed=fixed, repetitions=5, rng=0)
    remote = call(out=tmp_path / "remote", scheduler=cluster.client)
    assert remote.failed == 0
    assert_frame_equal(remote.to_frame(), call(out=tmp_path / "local", threads=1).to_frame())


def test_the_cluster_listens_on_loopback_alone(cluster):
    cluster.staff(1)
    alive = [p for p in (cluster.scheduler, *cluster.workers.values()) if p.poll() is None]
    sockets = [s for process in alive for s in psutil.Process(process.pid).net_connections()]
    assert {s.laddr.ip for s in sockets} == {"127.0.0.1"}


def test_what_cannot_reach_the_workers_is_named(cluster, local_module, tmp_path):
    cluster.staff(1)
    local_module("only_here", "")
    walk = local_module("needy", MODEL.format(helper="only_here")).walk
    with pytest.raises(cs.InputError, match=r"worker .* cannot load.*only_here"):
        cs.sweep(walk, {"drift": [0]}, out=tmp_path / "a", scheduler=cluster.client)
    lock = threading.Lock()
    with pytest.raises(cs.InputError, match=r"cannot be sent.*lock"):
        cs.sweep(lambda: lock.locked(), out=tmp_path / "b", scheduler=cluster.client)


@pytest.fixture
def unforgiving(cluster):
    """Have Dask give up on all that a dying worker held, so the sweep must clear the innocent."""

    def allow(failures, dask_scheduler):
        dask_scheduler.allowed_failures = failures

    cluster.client.run_on_scheduler(allow, 0)
    yield
    cluster.client.run_on_scheduler(allow, ALLOWED_FAILURES)


@pytest.mark.usefixtures("unforgiving")
def test_a_run_that_kills_its_workers_costs_no_other(cluster, local_module, tmp_path):
    fatal = local_module("deadly", MODEL.format(helper="math")).fatal
    cluster.staff(1)

    def replace_the_dead(_):
        if all(worker.poll() is not None for worker in cluster.workers.values()):
            cluster.add_worker()

    table = cs.sweep(
        fatal,
        {"a": range(40)},
        out=tmp_path / "a",
        scheduler=cluster.client,
        progress=replace_the_dead,
    ).to_frame()
    assert table.error.dropna().to_dict() == {
        30: "CrashError: each worker that tried this run died"
    }
    assert table.value.sum() == sum(range(40)) - 30


def test_a_lost_scheduler_is_named_and_the_sweep_resumes(tmp_path, tmp_path_factory):
    call = partial(cs.sweep, lambda a: a, {"a": [1, 2]}, repetitions=10_000, out=tmp_path)
    with started(tmp_path_factory) as doomed:
        doomed.staff(1)
        with pytest.raises(cs.InputError, match="scheduler was lost"):
            call(scheduler=doomed.address, progress=lambda done: done and doomed.scheduler.kill())
    resumed = call()
    assert 0 < resumed.computed < resumed.rows == 20_000


def test_a_worker_without_cellsteer_is_named_and_lives(tmp_path, tmp_path_factory):
    def hire_late(_):
        if not bare.workers:
            bare.add_worker(bare=True)

    with started(tmp_path_factory) as bare:
        call = partial(cs.sweep, "run", fixed={"rule": "life"}, scheduler=bare.client)
        with pytest.raises(
            cs.InputError, match=r"a worker cannot load.*install the same cellsteer"
        ):
            call(out=tmp_path / "late", progress=hire_late)
        with pytest.raises(cs.InputError, match=r"worker tcp://127.* cannot load.*cellsteer"):
            call(out=tmp_path / "early")
    assert cs.load_sweep(tmp_path / "late").empty
    assert not (tmp_path / "early").exists()


def test_a_worker_with_other_results_is_refused(cluster, tmp_path, monkeypatch):
    cluster.staff(1)
    monkeypatch.setattr(cluster_module, "REVISION", 0)
    with pytest.raises(cs.InputError, match="another release"):
        cs.sweep("run", fixed={"rule": "life"}, out=tmp_path, scheduler=cluster.client)


def test_an_address_with_no_scheduler_makes_no_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_module, "_SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(cs.InputError, match="cannot reach the Dask scheduler"):
            cs.sweep("run", fixed={"rule": "life"}, out=tmp_path / "a", scheduler=address)
    assert not (tmp_path / "a").exists()
