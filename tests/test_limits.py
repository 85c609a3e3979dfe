"""The memory and the cores that a container, a batch job or `ulimit` allows."""

import os
import subprocess
import sys

import proclimits
import pytest

import cellsteer as cs
from cellsteer.base import limits
from cellsteer.engines.job import thread_count

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits")

MIB = 2**20
TASK = "slurm/job_7/step_0"


def version_1(memory, quota):
    return {
        "memory.limit_in_bytes": memory or 2**63 - 4096,
        "memory.usage_in_bytes": MIB,
        "memory.stat": "total_inactive_file 0",
        "cpu.cfs_quota_us": quota or -1,
        "cpu.cfs_period_us": 100_000,
    }


def version_2(memory, quota):
    return {
        "memory.max": memory or "max",
        "memory.current": MIB,
        "memory.stat": "inactive_file 0",
        "cpu.max": f"{quota or 'max'} 100000",
    }


@pytest.fixture(autouse=True)
def fresh_readings():
    limits._allotment.cache_clear()
    proclimits.clear_cache()
    yield
    limits._allotment.cache_clear()
    proclimits.clear_cache()


@pytest.mark.parametrize("limited", ["slurm/job_7", TASK])
@pytest.mark.parametrize(
    ("group", "mount", "files"),
    [
        ("4:cpu,memory", "cgroup cgroup rw,cpu,memory", version_1),
        ("0:", "cgroup2 cgroup2 rw", version_2),
    ],
)
def test_a_limit_on_any_enclosing_group_holds(tmp_path, monkeypatch, limited, group, mount, files):
    for level in ("", "slurm", "slurm/job_7", TASK):
        (folder := tmp_path / "groups" / level).mkdir()
        for name, value in files(*(64 * MIB, 250_000) if level == limited else (0, 0)).items():
            (folder / name).write_text(f"{value}\n")
    kernel = {
        "_PROC_SELF_CGROUP": f"{group}:/{TASK}",
        "_PROC_SELF_MOUNTINFO": f"40 36 0:36 / {tmp_path / 'groups'} rw - {mount}",
        "_SYS_CPU_ONLINE": "0-63",
    }
    for name, text in kernel.items():
        (tmp_path / name).write_text(f"{text}\n")
        monkeypatch.setattr(f"proclimits._cgroup.{name}", tmp_path / name)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64))
    assert (limits.memory_limit(), thread_count(None), thread_count(9)) == (48 * MIB, 3, 9)
    with pytest.raises(cs.InputError, match="memory"):
        cs.random_cells((8000, 8000))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(2))
    assert thread_count(None) == 2


@pytest.mark.parametrize("option", ["-v", "-d"])
def test_a_job_past_ulimit_is_refused_at_once(option):
    line = f'ulimit {option} 3000000; "$0" -m cellsteer run life --size 36000 --steps 0'
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    finished = subprocess.run(
        ["bash", "-c", line, sys.executable], capture_output=True, text=True, env=environment
    )
    assert finished.returncode == 2
    assert "36,000 x 36,000 cells would take 2.4 GiB" in finished.stderr


def test_a_bare_source_tree_knows_the_memory_of_the_machine(monkeypatch):
    monkeypatch.setitem(sys.modules, "proclimits", None)
    assert limits._allotment().memory == proclimits.get_machine_memory_bytes()
