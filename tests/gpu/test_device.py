"""Arrays that stay on the card, work that is split to fit it, and what it does not cover."""

import sys
import weakref
from unittest.mock import Mock

import pytest
from numpy.testing import assert_array_equal

import cellsteer as cs
from cellsteer.cli import main
from cellsteer.engines.cuda import gpu as gpus
from examples import soup

LIFE = cs.World("life", (9, 70))
CELLS = soup((7, 9, 70))


def on(gpu, array):
    return gpu.flat(array).reshape(array.shape)


def test_cells_on_the_card_stay_there(gpu, monkeypatch):
    cells, downloads = on(gpu, CELLS), []
    get = type(cells).get

    def counted_get(array):
        downloads.append(array.size)
        return get(array)

    monkeypatch.setattr(type(cells), "get", counted_get)
    final, frames = cs.run("life", cells, 3), cs.history("life", on(gpu, CELLS == 1), 3)
    assert downloads == []
    on_the_host = cs.run("life", CELLS, 3, device="cuda")
    assert downloads == [CELLS.size]
    assert_array_equal(final.get(), on_the_host)
    assert_array_equal(final.get(), cs.run("life", CELLS, 3))
    assert_array_equal(frames.get(), cs.history("life", CELLS, 3))
    there, here = (
        cs.steer(LIFE, [0.5] * 10, steps=3, start=start, frames=True, rng=0)
        for start in (cells, CELLS)
    )
    assert_array_equal(there.frames.get(), here.frames)
    assert_array_equal(there.cells.get(), here.cells)
    assert_array_equal(cells.get(), CELLS)


@pytest.mark.parametrize(("limit", "room"), [(0, 880), (10**6, 880), (500, 160), (200, 0)])
def test_room_respects_the_limit_of_the_pool(limit, room):
    cupy = Mock()
    cupy.cuda.runtime.memGetInfo.return_value = (1000, 2000)
    pool = Mock(pytest.importorskip("cupy").cuda.MemoryPool)
    pool.get_limit.return_value = limit
    pool.used_bytes.return_value, pool.free_bytes.return_value = 300, 100
    cupy.get_default_memory_pool.return_value = pool
    assert gpus.Gpu(cupy).room() == room


def test_replicas_take_turns_on_a_small_gpu(gpu, monkeypatch):
    def results(device):
        done = []
        options = {"rng": 0, "device": device, "progress": done.append}
        run = cs.simulate("life@m", CELLS, 3, frames=True, **options)
        assert (done == sorted(done), done[-1]) == (True, 1)
        lesson = cs.learn(LIFE, target_count=3, epochs=3, replicas=7, **options)
        return run.frames, run.density, run.cells, lesson.trace, lesson.cells

    monkeypatch.setattr(gpu, "room", lambda: 6000)
    for there, here in zip(results("cuda"), results("cpu"), strict=True):
        assert_array_equal(there, here)
    with pytest.raises(cs.InputError, match="one replica needs"):
        cs.run("life", soup((100, 100)), 1, device="cuda")
    with pytest.raises(cs.InputError, match="the frames would take"):
        cs.history("life", on(gpu, CELLS), 9)


@pytest.mark.parametrize(
    "call",
    [
        lambda: cs.random_cells((9, 70), replicas=99, device="cuda"),
        lambda: cs.run("life", soup((99, 9, 70)), 1, device="cuda"),
        lambda: cs.learn(LIFE, target_count=3, epochs=99, replicas=7, device="cuda"),
        lambda: cs.steer(
            cs.World("life", (3, 3)), cs.Strategy(soup((20, 512))), steps=1, device="cuda"
        ),
    ],
    ids=["random_cells", "run", "learn", "steer"],
)
def test_a_batch_is_gone_before_the_next_one_comes(gpu, call, monkeypatch):
    held, room = {}, 30_000

    def metered(allocate):
        def allocate_within_room(*arguments):
            array = allocate(*arguments)
            held[id(array)] = array.size * array.dtype.itemsize
            weakref.finalize(array, held.pop, id(array))
            assert sum(held.values()) <= room
            return array

        return allocate_within_room

    monkeypatch.setattr(gpu, "room", lambda: room)
    for name in ("empty", "zeros", "flat"):
        monkeypatch.setattr(gpu, name, metered(getattr(gpu, name)))
    call()


def test_the_default_world_takes_little_shared_memory(gpu, monkeypatch):
    from cellsteer.engines.cuda import agents

    build = Mock(wraps=agents.kernel)
    monkeypatch.setattr(agents, "kernel", build)
    cs.steer(cs.World("life", (100, 100)), [0.5] * 10, steps=0, device="cuda")
    assert 0 < 8 * build.call_args.args[1].shared_items <= 2**13


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda gpu: cs.run("life@s", CELLS, 1, device="cuda"), "does not cover the serial"),
        (
            lambda gpu: cs.steer(LIFE, cs.Lookahead(target_density=0), steps=1, device="cuda"),
            "does not cover controllers",
        ),
        (lambda gpu: cs.learn(LIFE, target_count=2, undo=True, device="cuda"), "with undo=True"),
        (lambda gpu: cs.learn(LIFE, target_count=2, acting=True, device="cuda"), "with acting="),
        (lambda gpu: cs.score("gkl", size=8193, device="cuda"), "limit of 8,192"),
        (lambda gpu: cs.evolve_filter(CELLS[0], CELLS[1], device="cuda"), "does not cover"),
        (lambda gpu: cs.run("life", on(gpu, CELLS * 2), 1), "not all 0 and 1"),
        (lambda gpu: cs.Rule.from_table(on(gpu, soup(8))), r"\.get\(\)"),
    ],
)
def test_what_the_card_cannot_do_is_refused(gpu, call, message):
    with pytest.raises(cs.InputError, match=message):
        call(gpu)


def test_the_command_makes_its_random_start_on_the_gpu(gpu, monkeypatch):
    monkeypatch.delattr("cellsteer.engines.cpu.starts.random_cells")
    with pytest.raises(SystemExit) as stop:
        main(["run", "life", "--shape", "9", "--steps", "1", "--device", "cuda"])
    assert stop.value.code == 0


def test_without_cupy_the_extra_is_named(monkeypatch):
    monkeypatch.setattr(gpus, "_connect", gpus._connect.__wrapped__)
    monkeypatch.setitem(sys.modules, "cupy", None)
    with pytest.raises(cs.InputError, match=r"\[gpu\]"):
        cs.run("life", CELLS, 1, device="cuda")


def test_without_a_card_nothing_runs(monkeypatch):
    runtime = pytest.importorskip("cupy").cuda.runtime

    def no_device():
        raise runtime.CUDARuntimeError(100)

    monkeypatch.setattr(gpus, "_connect", gpus._connect.__wrapped__)
    monkeypatch.setattr(runtime, "getDeviceCount", no_device)
    with pytest.raises(cs.InputError, match="no usable NVIDIA GPU"):
        cs.score("gkl", device="cuda")
