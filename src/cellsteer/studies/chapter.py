"""What a study hands to the report: sections of figures, tables and claims."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import matplotlib.figure
import pandas as pd

from cellsteer.base.checks import Cells
from cellsteer.studies.claims import AIM_SCALE, SOURCE_SCALE, Claim, Verdict


def tallies(claims: Sequence[Claim]) -> dict[str, dict[Verdict, int]]:
    """Count every verdict, of the sources' "claims" and of our own "aims" if there are any."""
    counted = {}
    for kind, scale, aim in (("claims", SOURCE_SCALE, False), ("aims", AIM_SCALE, True)):
        if counts := Counter(claim.verdict for claim in claims if claim.aim == aim):
            counted[kind] = {verdict: counts[verdict] for verdict in scale}
    return counted


@dataclass(frozen=True)
class Exhibit:
    """A figure with its data or, with no figure, a table. `name` goes into its files' names."""

    name: str
    title: str
    caption: str
    data: pd.DataFrame
    figure: matplotlib.figure.Figure | None = None
    frames: Cells | None = None  # Of an animation, shown beside the figure and at the page's head.


@dataclass(frozen=True)
class Section:
    title: str
    introduction: str
    exhibits: Sequence[Exhibit]
    claims: Sequence[Claim]
    finding: str = ""  # What this run found beyond the source, for the page's head.


@dataclass(frozen=True)
class Chapter:
    study: str
    title: str
    source: str
    introduction: str
    sections: Sequence[Section]
    shortcuts: str = ""  # What a quick setting leaves out; empty for the whole protocol.
    thesis: str = ""  # What the source claims as a whole, in a line.
    leading: Sequence[str] = ()  # Words from the statements that matter most, in that order.

    @property
    def claims(self) -> list[Claim]:
        return [replace(claim, study=self.study) for s in self.sections for claim in s.claims]

    def foremost(self, verdicts: Sequence[Verdict]) -> list[Claim]:
        """Return the claims with any of these verdicts, the leading ones first."""
        chosen = [claim for claim in self.claims if claim.verdict in verdicts]
        first = [claim for words in self.leading for claim in chosen if words in claim.statement]
        return first + [claim for claim in chosen if claim not in first]

    def anchor(self, claim: Claim) -> str:
        statements = [each.statement for section in self.sections for each in section.claims]
        return f"{self.study}-claim-{statements.index(claim.statement) + 1}"

    @property
    def exhibits(self) -> list[Exhibit]:
        return [exhibit for section in self.sections for exhibit in section.exhibits]

    def file_stem(self, exhibit: Exhibit) -> str:
        return f"{self.study}-{exhibit.name}"
