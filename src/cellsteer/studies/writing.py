"""Write chapters as one self-contained page, with their figures and data beside it."""

import base64
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

import jinja2
import pandas as pd

from cellsteer.base.files import replace_together
from cellsteer.base.version import __version__
from cellsteer.plots import save_animation, save_figure
from cellsteer.studies.chapter import Chapter, tallies
from cellsteer.studies.claims import CLOSE_DISTANCE, CLOSE_SHARE, FAILED, HELD
from cellsteer.studies.lab import Lab
from cellsteer.studies.ownership import CLAIMS, earlier_report


def write_report(page: Path, chapters: Sequence[Chapter], seed: int, lab: Lab) -> None:
    """Make all the files before writing any, so that stopping early keeps an older report."""
    files = {CLAIMS: _csv(_claims_table(chapters))}
    exhibits = [(c.file_stem(exhibit), exhibit) for c in chapters for exhibit in c.exhibits]
    for _, (stem, exhibit) in lab.each(exhibits):
        files[f"{stem}.csv"] = _csv(exhibit.data)
        if exhibit.figure is not None:
            files[f"{stem}.svg"] = _saved(partial(save_figure, exhibit.figure), "svg")
        if exhibit.frames is not None:
            files[f"{stem}.gif"] = _saved(partial(save_animation, exhibit.frames), "gif")
    # The page goes last: once it is there, so is everything that it links to.
    files[page.name] = _html(chapters, files, seed, lab.effort)
    contents = {page.with_name(name): content for name, content in files.items()}
    replace_together(contents, obsolete=earlier_report(page, files) - contents.keys())


def _claims_table(chapters: Sequence[Chapter]) -> pd.DataFrame:
    columns = ["study", "statement", "published", "measured", "value", "low", "high", "runs"]
    claims = [claim for chapter in chapters for claim in chapter.claims]
    rows = [asdict(c) | asdict(c.estimate) | {"cause": c.cause} for c in claims]
    return pd.DataFrame(rows, columns=[*columns, "verdict", "test", "note", "cause", "aim"])


def _csv(table: pd.DataFrame) -> bytes:
    return table.to_csv(index=False, float_format="%.6g", lineterminator="\n").encode()


def _saved(save: Callable[[Path], None], extension: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        picture = Path(folder, f"picture.{extension}")
        save(picture)
        return picture.read_bytes()


def _html(chapters: Sequence[Chapter], files: dict[str, bytes], seed: int, effort: float) -> bytes:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("cellsteer.studies"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("report.html").render(
        chapters=chapters,
        tallies=tallies,
        held=HELD,
        failed=FAILED,
        encoded=lambda name: base64.b64encode(files[name]).decode(),
        close_distance=CLOSE_DISTANCE,
        close_share=f"{CLOSE_SHARE:.0%}",
        seed=seed,
        effort=effort,
        version=__version__,
    )
    return page.encode()
