"""A source's claims, and the rules that turn our measurements into verdicts on them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

CLOSE_DISTANCE = Decimal("0.02")
CLOSE_SHARE = Decimal("0.2")


class Verdict(StrEnum):
    """How a claim fared. Each member is also a string.

    Attributes
    ----------
    REPRODUCED
        Our measurement passes the claim's test.
    CLOSE
        It does not, but lies within both 0.02 and 20% of the published number.
    NOT_REPRODUCED
        Neither.
    MET, MISSED
        For this project's own aims, which no source claims.

    Examples
    --------
    >>> from cellsteer.studies import Verdict
    >>> Verdict("not reproduced") is Verdict.NOT_REPRODUCED
    True
    """

    REPRODUCED = "reproduced"
    CLOSE = "close"
    NOT_REPRODUCED = "not reproduced"
    MET = "met"
    MISSED = "missed"


SCALES = (
    (Verdict.REPRODUCED, Verdict.CLOSE, Verdict.NOT_REPRODUCED),  # For what a source claims.
    (Verdict.MET, Verdict.MISSED),  # For our own aims.
)


@dataclass(frozen=True)
class Estimate:
    """A quantity measured over independent runs, with its 95% interval."""

    value: float
    low: float
    high: float
    runs: int

    def __str__(self) -> str:
        style = "z,.0f" if abs(self.value) >= 100 else "z.3f"
        return f"{self.value:{style}} [{self.low:{style}}, {self.high:{style}}]"


@dataclass(frozen=True)
class Claim:
    """What a source says, what we measured, and the verdict.

    Attributes
    ----------
    statement : str
        The claim in words.
    published, measured : str
        The source's value and ours, as the report prints them.
    test : str
        What must hold for the claim to count as reproduced.
    estimate : Estimate
        Our `value`, its 95% interval from `low` to `high`, and the number of `runs`.
    verdict : Verdict
        What the test gave.
    note : str
        A remark, or "".
    study : str
        The name of its study.

    Examples
    --------
    >>> from cellsteer.studies.claims import Estimate, number_claim
    >>> ours = Estimate(0.816, low=0.808, high=0.823, runs=10_000)
    >>> claim = number_claim("GKL classifies density.", "0.82", ours)
    >>> print(claim.verdict, claim.measured)
    reproduced 0.816 [0.808, 0.823]
    """

    statement: str
    published: str
    measured: str
    test: str
    estimate: Estimate
    verdict: Verdict
    note: str = ""
    study: str = ""


def number_claim(statement: str, published: str, estimate: Estimate, *, note: str = "") -> Claim:
    """Judge a number, given as it was printed: "0.5" is a looser claim than "0.50"."""
    # Decimal arithmetic keeps a value that lies exactly on a limit inside it.
    printed = Decimal(published)
    half_digit = Decimal("0.5").scaleb(int(printed.as_tuple().exponent))
    lowest, highest = printed - half_digit, printed + half_digit
    value, low, high = (Decimal(str(x)) for x in (estimate.value, estimate.low, estimate.high))
    if low <= highest and high >= lowest:
        verdict = Verdict.REPRODUCED
    elif abs(value - printed) <= min(CLOSE_DISTANCE, CLOSE_SHARE * abs(printed)):
        verdict = Verdict.CLOSE
    else:
        verdict = Verdict.NOT_REPRODUCED
    test = f"Our interval overlaps {lowest} to {highest}."
    return Claim(statement, published, str(estimate), test, estimate, verdict, note)


def bounded_claim(
    statement: str,
    published: str,
    estimate: Estimate,
    *,
    test: str,
    above: float = -math.inf,
    below: float = math.inf,
    of: str = "",
    note: str = "",
) -> Claim:
    """Judge words that bound a quantity: our whole interval must lie strictly inside the bounds.

    `of` names the case that was measured, where a claim stands or falls with its weakest case.
    """
    verdict = _all_or_nothing(above < estimate.low and estimate.high < below)
    measured = f"{of}: {estimate}" if of else str(estimate)
    return Claim(statement, published, measured, test, estimate, verdict, note)


def always_claim(
    statement: str, published: str, share: Estimate, *, test: str, note: str = ""
) -> Claim:
    """Judge words that allow no exception, from the share of runs that bore them out."""
    passed = round(share.value * share.runs)
    measured = f"{passed:,} of {share.runs:,} runs [{share.low:.1%}, {share.high:.1%}]"
    verdict = _all_or_nothing(passed == share.runs)
    return Claim(statement, published, measured, test, share, verdict, note)


def list_claim(statement: str, published: Sequence[str], found: Sequence[str]) -> Claim:
    """Judge a list of exact facts: each must be among those that we found."""
    missing = [fact for fact in published if fact not in found]
    matched = len(published) - len(missing)
    share = matched / len(published)
    notes = {"Missing": missing, "Also found": [fact for fact in found if fact not in published]}
    return Claim(
        statement,
        "; ".join(published),
        f"{matched} of {len(published)} found",
        "Each one listed is found.",
        Estimate(share, share, share, runs=1),
        _all_or_nothing(not missing),
        " ".join(f"{label}: {'; '.join(facts)}." for label, facts in notes.items() if facts),
    )


def _all_or_nothing(passed: bool) -> Verdict:
    return Verdict.REPRODUCED if passed else Verdict.NOT_REPRODUCED
