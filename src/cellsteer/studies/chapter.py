"""What a study hands to the report: sections of figures, tables and claims."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import matplotlib.figure
import pandas as pd

from cellsteer.base.checks import Cells
from cellsteer.studies.claims import SCALES, Claim, Verdict


@dataclass(frozen=True)
class Exhibit:
    """A figure with its data or, with no figure, a table. `name` goes into its files' names."""

    name: str
    title: str
    caption: str
    data: pd.DataFrame
    figure: matplotlib.figure.Figure | None = None
    frames: Cells | None = None  # Of an animation, which is shown beside the figure.


@dataclass(frozen=True)
class Section:
    title: str
    introduction: str
    exhibits: Sequence[Exhibit]
    claims: Sequence[Claim]


@dataclass(frozen=True)
class Chapter:
    study: str
    title: str
    source: str
    introduction: str
    sections: Sequence[Section]
    shortcuts: str = ""  # What a quick setting leaves out; empty for the whole protocol.

    @property
    def claims(self) -> list[Claim]:
        return [replace(claim, study=self.study) for s in self.sections for claim in s.claims]

    @property
    def verdicts(self) -> list[Verdict]:
        """The verdicts to count: the whole of each scale that the chapter uses."""
        given = {claim.verdict for claim in self.claims}
        return [verdict for scale in SCALES if given.intersection(scale) for verdict in scale]

    @property
    def exhibits(self) -> list[Exhibit]:
        return [exhibit for section in self.sections for exhibit in section.exhibits]

    def file_stem(self, exhibit: Exhibit) -> str:
        return f"{self.study}-{exhibit.name}"
