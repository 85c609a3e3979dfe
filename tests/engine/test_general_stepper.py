"""The general stepper runs any rule, and each fast path gives its bits."""

import numpy as np
import pytest
from engine.paths import no_fast_paths
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import cellsteer as cs
from cellsteer.engines.cpu import paths
from cellsteer.engines.cpu.grids import Layout, fill_halo, open_grid
from cellsteer.engines.cpu.packing import pack, unpack
from cellsteer.jit.compiling import kernel
from examples import (
    boundaries,
    in_any_order,
    lattice_rules,
    probabilistic_rules,
    ring_rules,
    seeds,
    soup,
    widths,
)


@settings(max_examples=150)
@given(
    in_any_order(lattice_rules | probabilistic_rules | ring_rules),
    st.integers(1, 20),
    st.integers(1, 40),
    widths | st.integers(500, 1200),
    boundaries,
    seeds,
)
def test_fast_paths_give_the_general_steppers_bits(rule, replicas, height, width, boundary, seed):
    cells = soup((replicas, height, width + 1)[:: 3 - rule.dimensions], seed)

    def simulate():
        return cs.simulate(rule, cells, 3, frames=True, boundary=boundary, rng=seed)

    fast = simulate()
    assert paths.path_for(rule) in paths.FAST
    with no_fast_paths():
        general = simulate()
        assert paths.path_for(rule) in paths.GENERAL
    assert_array_equal(fast.frames, general.frames)
    assert_array_equal(fast.density, general.density)


@kernel
def _fill_and_empty(layout, cells, again, scratch, counters):
    grid = open_grid(layout, scratch, counters)
    pack(grid, cells, 0, len(cells))
    fill_halo(grid)
    unpack(grid, 0, again)
    return grid.cells


@pytest.mark.parametrize("periodic", [True, False])
@pytest.mark.parametrize(("shape", "halo"), [((45, 70), 3), ((9, 3), 5), ((1000,), 9), ((3,), 4)])
def test_a_layout_has_bit_planes_and_a_halo_of_any_width(shape, halo, periodic):
    cells = np.random.default_rng(0).integers(8, size=shape, dtype=np.uint8)
    layout = Layout.of(shape, halo, periodic, planes=3, fold=True)
    again, scratch = np.empty(cells.size, np.uint8), np.zeros(layout.scratch_items(0), np.uint64)
    address = _fill_and_empty(layout, cells.ravel(), again, scratch, np.zeros(1, np.int64))
    assert_array_equal(again, cells.ravel())

    padded = np.atleast_2d(np.pad(cells, halo, mode="wrap" if periodic else "constant"))
    memory, first = scratch.view(np.uint8), address - scratch.ctypes.data
    for band in range(layout.last_band + 1):
        top, left = (band * layout.rows, 0) if len(shape) == 2 else (0, band * layout.columns)
        expected = padded[top:, left:][: layout.rows + 2 * halo, : layout.columns + 2 * halo]
        y, x = np.indices(expected.shape)
        places = first + (y - layout.halo_rows) * layout.pitch + x - halo
        bits = [(memory[places + plane * layout.plane] >> band & 1) << plane for plane in range(3)]
        assert_array_equal(sum(bits), expected)
