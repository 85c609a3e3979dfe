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

# Each name is a module of this package with `chapter(lab) -> Chapter`. The seconds are rough, for
# the default setting on two cores with nothing compiled yet.
SECONDS = {"control": 25, "evolution": 75, "rover": 10, "beyond": 70}
STUDIES = tuple(SECONDS)
MAX_EFFORT = 100
COMPUTING_SHARE = 0.95  # Of the progress bar; drawing the figures takes the rest.


@dataclass(frozen=True)
class Report:
    """A written report, as `reproduce` returns it.

    Attributes
    ----------
    path : pathlib.Path
        Its page, `index.html`.
    seed : int
        Pass it as `rng=` to repeat the report.
    claims : tuple of Claim
        Every claim, with its verdict.

    Examples
    --------
    >>> from cellsteer.studies import reproduce
    >>> report = reproduce("rover", "report", rng=0)  # doctest: +SKIP
    >>> doubts = [c for c in report.claims if c.verdict != "reproduced"]  # doctest: +SKIP
    """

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
    """Run published studies afresh, and write a report with a verdict on each of their claims.

    A study gives the same chapter for the same seed and setting, whichever others are run.

    Parameters
    ----------
    names : str or list of str
        Any of "control", "evolution", "rover" and "beyond".
    out : str or path
        The folder for `index.html` and its data. An earlier report there is replaced, all of it or
        none. No other file is touched.
    full : bool, default False
        Run the whole protocol of a study whose default is a quick setting.
    effort : float, default 1.0
        Multiplies the number of runs behind each interval, and changes nothing else. At most 100.
    rng : int or numpy.random.Generator, optional
        The seed. By default a fresh one, which the result records.
    threads : int, optional
        By default, all the cores that this process may use. It never changes a result.
    progress : callable, optional
        Called now and then with the fraction done.

    Returns
    -------
    Report

    Examples
    --------
    A study takes seconds or minutes.

    >>> from cellsteer.studies import reproduce
    >>> reproduce("rover", "report", rng=0).path.name  # doctest: +SKIP
    'index.html'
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
    whole.advance(0)
    chapters = [
        import_module(f"{__package__}.{study}").chapter(
            replace(lab, rng=np.random.default_rng([seed, *study.encode()]))
        )
        for lab, study in replace(whole, span=(0, COMPUTING_SHARE)).each(
            studies, [SECONDS[study] for study in studies]
        )
    ]
    write_report(page, chapters, seed, replace(whole, span=(COMPUTING_SHARE, 1)))
    return Report(page, seed, tuple(claim for chapter in chapters for claim in chapter.claims))


def _chosen(names: str | Sequence[str]) -> list[str]:
    wanted = [names] if isinstance(names, str) else names
    if not wanted:
        raise InputError(f"no study was named; choose from {', '.join(STUDIES)}")
    return list(dict.fromkeys(one_of("study", name, STUDIES) for name in wanted))
