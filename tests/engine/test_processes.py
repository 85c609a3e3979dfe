"""The engine as part of a process: its cache, its threads, forks and Ctrl-C."""

import ast
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import reference
from numpy.testing import assert_array_equal

import cellsteer as cs
from cellsteer.jit.cache import kernel_sources
from examples import soup

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")

CELLS = soup((1, 9, 9))
COUNT_COMPILATIONS = f"""
import cellsteer as cs
from numba.core import event
with event.install_recorder("numba:run_pass") as passes:
    cs.compile_rule("life")
    print(cs.run("life", {CELLS.tolist()}, 5).tobytes().hex(), len(passes.buffer))
"""
EXPECTED = reference.history(cs.Rule.parse("life"), CELLS, 5)[-1].tobytes().hex()


def python(program, cache=None):
    environment = {**os.environ, "CELLSTEER_CACHE": str(cache)} if cache else None
    command = [sys.executable, "-u", "-W", "ignore::DeprecationWarning", "-c", program]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment)


def output(process):
    try:
        text = process.communicate(timeout=120)[0]
    finally:
        process.kill()
    assert process.returncode == 0
    return text.split()


def compiles(process):
    cells, passes = output(process)
    assert cells == EXPECTED
    return int(passes) > 0


@pytest.mark.slow
def test_the_cache_survives_a_race_and_damage(tmp_path):
    racers = [python(COUNT_COMPILATIONS, tmp_path) for _ in range(2)]
    assert sum(map(compiles, racers)) >= 1
    assert not compiles(python(COUNT_COMPILATIONS, tmp_path))

    cut_short, flipped = sorted(tmp_path.glob("*/*.kernel"))
    cut_short.write_bytes(cut_short.read_bytes()[:500])
    content = bytearray(flipped.read_bytes())
    content[len(content) // 4] ^= 0x40
    flipped.write_bytes(content)
    assert compiles(python(COUNT_COMPILATIONS, tmp_path))
    assert flipped.read_bytes() != content
    assert not compiles(python(COUNT_COMPILATIONS, tmp_path))


@pytest.mark.slow
def test_a_cache_that_cannot_be_written_only_costs_time(tmp_path):
    # Permissions do not bind root, but nobody can make a folder inside a file.
    (tmp_path / "file").touch()
    assert compiles(python(COUNT_COMPILATIONS, tmp_path / "file" / "cache"))


TWO_KERNELS = """
from cellsteer.jit.compiling import kernel
for module, number in ("first", 1), ("second", 2):
    sys.modules[module] = sys.modules["__main__"]
    namespace = {"__name__": module}
    exec(f"def solve(): return {number}", namespace)
    print(kernel(namespace["solve"])())
"""


def test_kernels_of_one_name_in_two_modules_do_not_meet(tmp_path):
    for _ in range(2):
        assert output(python("import sys" + TWO_KERNELS, tmp_path)) == ["1", "2"]
    assert len(list(tmp_path.glob("*/*.kernel"))) == 2


@pytest.mark.parametrize("hook", ["_reduce", "_rebuild"])
def test_kernels_run_without_the_hooks_of_numbas_cache(tmp_path, hook):
    removal = f"import sys, numba.core.compiler as c; del c.CompileResult.{hook}"
    for _ in range(2):
        assert output(python(removal + TWO_KERNELS, tmp_path)) == ["1", "2"]


def test_only_builds_long_out_of_use_are_pruned(tmp_path):
    idle, recent, foreign = (tmp_path / (digit * 24) for digit in "abc")
    for folder, name in (idle, "a.kernel"), (recent, "a.kernel"), (foreign, "thesis.tex"):
        folder.mkdir()
        (folder / name).touch()
        if folder != recent:
            os.utime(folder, (0, 0))
    output(python("import sys" + TWO_KERNELS, tmp_path))
    assert [folder.exists() for folder in (idle, recent, foreign)] == [False, True, True]


def test_the_cache_is_keyed_by_every_module_whose_constants_a_kernel_may_hold():
    sources = kernel_sources()
    package = Path(cs.__file__).parents[1]
    for path in sources:
        if "@kernel" in (text := path.read_text()) or "@inline" in text:
            for node in ast.walk(ast.parse(text)):
                ours = isinstance(node, ast.ImportFrom) and node.module.startswith("cellsteer.")
                if ours and any(name.name.isupper() for name in node.names):
                    assert package / f"{node.module.replace('.', '/')}.py" in sources, path


def test_importing_loads_no_heavy_library():
    modules = output(python("import sys, cellsteer; print(*sys.modules)"))
    assert "cellsteer" in modules
    assert not {"numba", "pandas", "matplotlib", "scipy"} & set(modules)


def test_calls_from_several_threads_do_not_mix():
    starts = [soup((4, 200, 200), seed) for seed in range(8)]
    with ThreadPoolExecutor(8) as pool:
        finals = list(pool.map(lambda cells: cs.run("life", cells, 500, threads=2), starts))
    assert_array_equal(finals, cs.run("life", starts, 500, threads=1))


def test_a_thread_may_outlive_the_main_one():
    program = """
import threading, cellsteer as cs
def work():
    threading.main_thread().join()
    print(cs.run("B/S", cs.random_cells((200, 200), replicas=8), 500, threads=2).sum())
cs.run("B/S", [[0]], 1)
threading.Thread(target=work).start()
"""
    assert output(python(program)) == ["0"]


@posix_only
def test_ctrl_c_waits_until_llvm_returns_but_only_in_our_own_compilations(tmp_path):
    program = """
import signal, numba.extending
from llvmlite.binding import ffi
from cellsteer.jit.compiling import kernel
signal.signal(signal.SIGINT, signal.default_int_handler)
def interrupt():
    pass
@numba.extending.overload(interrupt)
def while_compiling():
    with ffi.lib._lock:
        signal.raise_signal(signal.SIGINT)
        print("finished")
for compiler in kernel, numba.njit:
    try:
        compiler(lambda: interrupt())()
    except KeyboardInterrupt:
        print("stopped")
"""
    assert output(python(program, tmp_path)) == ["finished", "stopped", "stopped"]


@posix_only
def test_a_forked_child_can_use_threads():
    program = """
import multiprocessing, cellsteer as cs
def population(_):
    return cs.run("life", cs.random_cells((200, 200), replicas=8, rng=0), 500, threads=2).sum()
print(population(0))
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(*pool.map(population, [0]))
"""
    parent, child = output(python(program))
    assert parent == child


@posix_only
@pytest.mark.parametrize(
    "call",
    [
        "cs.run('life', cs.random_cells((50, 50), replicas=3), 10**12, progress=ready)",
        "cs.run('life', cs.random_cells((3000, 3000)), 10**12, progress=ready)",
        "cs.run('life@s', cs.random_cells((3000, 3000)), 10**12, progress=ready)",
        "cs.steer(cs.World('life', (9, 9)), [1] * 10, steps=10**12, every=10**12, progress=ready)",
    ],
)
def test_ctrl_c_ends_a_run_that_would_never_end(call):
    process = python(f"""
import functools, signal, cellsteer as cs
signal.signal(signal.SIGINT, signal.default_int_handler)
say_once = functools.cache(print)
ready = lambda fraction: say_once("running")
try:
    {call}
except KeyboardInterrupt:
    print("stopped")
""")
    assert process.stdout.readline() == "running\n"
    process.send_signal(signal.SIGINT)
    assert output(process)[-1] == "stopped"
