"""`cellsteer reproduce`: do the published claims hold?"""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cellsteer import studies
from cellsteer.cli import display, options, outputs
from cellsteer.studies.report import SECONDS

_CLAIM_FIELDS = ("study", "statement", "published", "measured", "verdict")


def reproduce(
    names: Annotated[
        list[str] | None,
        Argument(metavar="STUDY", help=f"From: {', '.join(studies.STUDIES)}.", show_default="all"),
    ] = None,
    full: Annotated[
        bool, Option("--full", help="Run whole protocols, not the quick settings.")
    ] = False,
    out: Annotated[
        Path,
        Option(
            "--out",
            "-o",
            metavar="FOLDER",
            help="Where the page and its data go.",
            rich_help_panel=options.OUTPUT,
        ),
    ] = Path("report"),
    as_json: options.Json = False,
    seed: options.Seed = None,
    threads: options.Threads = None,
) -> None:
    """Compute published studies afresh, and write a report that judges each claim."""
    names = names or list(studies.STUDIES)
    with _progress(_expected(names, full=full), quiet=as_json) as progress:
        report = studies.reproduce(
            names, out, full=full, rng=seed, threads=threads, progress=progress
        )
    if as_json:
        claims = [
            {field: str(getattr(claim, field)) for field in _CLAIM_FIELDS}
            for claim in report.claims
        ]
        result = {"path": str(report.path), "seed": report.seed, "claims": claims}
        print(outputs.as_json("reproduce", result))
        return
    facts: dict[str, object] = {}
    for study in dict.fromkeys(claim.study for claim in report.claims):
        verdicts = Counter(claim.verdict for claim in report.claims if claim.study == study)
        tally = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common())
        facts[study] = f"{verdicts.total()} claims: {tally}"
    display.show_facts(facts | {"seed": report.seed}, [report.path])


def _expected(names: list[str], *, full: bool) -> str:
    if full:
        return "over an hour" if "evolution" in names else "minutes"
    seconds = sum(SECONDS.get(name, 0) for name in set(names))
    return f"about {seconds} seconds" if seconds < 90 else f"about {seconds / 60:.0f} minutes"


@contextmanager
def _progress(expected: str, *, quiet: bool) -> Iterator[Callable[[float], None]]:
    """Show a bar on a terminal. The wait is long, so unless quiet, a log gets each tenth."""
    shown = -1

    def log(done: float) -> None:
        nonlocal shown
        if (tenths := int(10 * done)) > shown and not quiet:
            shown = tenths
            print(f"{10 * tenths}% done" if tenths else title, file=sys.stderr, flush=True)

    title = f"Reproducing, which should take {expected} on two cores"
    with display.progress_bar(title) as bar:
        yield bar or log
