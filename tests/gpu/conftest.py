"""Each test of the GPU engine runs on an emulated card, and on a real one if there is one."""

import shutil
from functools import cache

import pytest

import cellsteer as cs
from cellsteer.engines.cuda import gpu as gpus


@cache
def emulated_gpu():
    from gpu.emulator import EmulatedGpu

    return EmulatedGpu()


@pytest.fixture(params=["emulated", pytest.param("real", marks=pytest.mark.gpu)])
def gpu(request, monkeypatch):
    pytest.importorskip("cupy", reason="the extra gpu is not installed")
    if request.param == "emulated":
        if shutil.which("g++") is None:
            pytest.skip("emulating a card needs g++")
        monkeypatch.setattr(gpus, "_connect", emulated_gpu)
    try:
        return gpus.connect()
    except cs.InputError:
        pytest.skip("there is no GPU")
