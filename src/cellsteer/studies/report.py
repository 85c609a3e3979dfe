"""Run studies and write their report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path

import numpy as np

from cellsteer.base.checks import one_of, real_number, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.files import PathLike, as_path
from cellsteer.base.limits import MAX_THREADS
from cellsteer.base.streams import RngLike, resolve_seed
from cellsteer.studies.claims import Claim
from cellsteer.studies.lab import Lab
from cellsteer.studies.ownership import earlier_report

# Each name is a module of this package with `chapter(lab) -> Chapter`.
STUDIES = ("control", "evolution", "rover", "beyond")
MAX_EFFORT = 100
COMPUTING_SHARE = 0.85  # Of the progress bar; drawing the figures takes the rest.


@dataclass(frozen=True)
class Report:
    """A written report: its page, the seed that repeats it, and every claim with its verdict."""

    path: Path
    seed: int
    claims: tuple[Claim, ...]


def reproduce(
    names: str | Sequence[str],
    out: PathLike,
    *,
    full: bool = False,
    effort: float = 1.0,
    rng: RngLike = None,
    threads: int | None = None,
    progress: Callable[[float], object] | None = None,
) -> Report:
    """Run the named studies, and write `index.html` and its data into the folder `out`.

    An earlier report there is replaced, all of it or none. No other file is touched.
    `full` runs the whole protocol of a study whose default is a quick setting.
    `effort` multiplies the number of runs behind each interval and changes nothing else.
    A study gives the same chapter for the same seed and setting, whichever others are run.
    """
    studies = _chosen(names)
    effort = real_number("effort", effort, 0, MAX_EFFORT)
    if threads is not None:
        whole_number("threads", threads, 1, MAX_THREADS)
    seed = resolve_seed(rng)
    page = as_path(out) / "index.html"
    earlier_report(page)  # Refuse a bad folder now, not after the computing.

    from cellsteer.studies.writing import write_report

    whole = Lab(np.random.default_rng(seed), threads, effort, progress, full=full)
    chapters = [
        import_module(f"{__package__}.{study}").chapter(
            replace(lab, rng=np.random.default_rng([seed, *study.encode()]))
        )
        for lab, study in replace(whole, span=(0, COMPUTING_SHARE)).each(studies)
    ]
    write_report(page, chapters, seed, replace(whole, span=(COMPUTING_SHARE, 1)))
    return Report(page, seed, tuple(claim for chapter in chapters for claim in chapter.claims))


def _chosen(names: str | Sequence[str]) -> list[str]:
    wanted = [names] if isinstance(names, str) else names
    if not wanted:
        raise InputError(f"no study was named; choose from {', '.join(STUDIES)}")
    return list(dict.fromkeys(one_of("study", name, STUDIES) for name in wanted))
