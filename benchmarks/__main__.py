"""Run the suites and print a table for each."""

import argparse
import importlib
import os
import tempfile

from benchmarks import machine, table

# `simulate` comes first: it times Life as data, before another suite gets Life compiled.
USUAL_SUITES = (
    "simulate",
    "states",
    "steer",
    "controllers",
    "exact",
    "evolve",
    "tables",
    "images",
    "plan",
    "rovers",
    "envs",
    "patterns",
    "sweeps",
    "app",
    "classroom",
    "resources",
    "survey",
)
GPU_SUITES = ("gpu", "gpu_search")
SUITES = (*USUAL_SUITES, "search", *GPU_SUITES)  # These run only when named.


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(SUITES)}")
    chosen = parser.parse_args().suites or USUAL_SUITES
    if unknown := [name for name in chosen if name not in SUITES]:
        parser.error(f"there is no suite {unknown[0]!r}; choose from {', '.join(SUITES)}")

    on_card = bool(set(chosen) & set(GPU_SUITES))
    if on_card and not set(chosen) <= set(GPU_SUITES):
        parser.error("JAX uses one device in a process, so run the GPU suites by themselves")
    os.environ["JAX_PLATFORMS"] = "cuda" if on_card else "cpu"
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

    cores = machine.ALL_CORES if on_card else machine.ONE_CORE
    with tempfile.TemporaryDirectory() as cache, machine.pinned(cores):
        os.environ["CELLSTEER_CACHE"] = cache
        print(machine.describe(), flush=True)
        for name in SUITES:
            if name in chosen:
                suite = importlib.import_module(f"benchmarks.{name}")
                print(f"\n## {name}\n\n{suite.__doc__}\n", flush=True)
                print(table.markdown(suite.rows()), flush=True)


if __name__ == "__main__":
    main()
