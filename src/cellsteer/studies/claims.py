"""A source's claims, and the rule that turns our measurements into verdicts on them.

Each claim allows a range of values. It holds if our whole interval lies in that range, fails if
none of it does, and is otherwise inconclusive. So a wider interval can never make a claim hold.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import StrEnum

CLOSE_DISTANCE = Decimal("0.02")
CLOSE_SHARE = Decimal("0.2")
ALWAYS_RUNS = 200  # Enough for an interval with no exception to come close to 1.


class Verdict(StrEnum):
    """How a claim fared. Each member is also a string.

    Attributes
    ----------
    REPRODUCED
        Our measurement passes the claim's test.
    CLOSE
        It does not, but our whole interval is within both 0.02 and 20% of the published number.
    INCONCLUSIVE
        Our interval holds both values that would do and values that would not.
    NOT_REPRODUCED
        No value in our interval would do.
    MET, MISSED
        For this project's own aims, which no source claims. An aim may be inconclusive too.

    Examples
    --------
    >>> from cellsteer.studies import Verdict
    >>> Verdict("not reproduced") is Verdict.NOT_REPRODUCED
    True
    """

    REPRODUCED = "reproduced"
    CLOSE = "close"
    MET = "met"
    INCONCLUSIVE = "inconclusive"
    NOT_REPRODUCED = "not reproduced"
    MISSED = "missed"


HELD = (Verdict.REPRODUCED, Verdict.CLOSE, Verdict.MET)
FAILED = (Verdict.NOT_REPRODUCED, Verdict.MISSED)
SOURCE_SCALE = (Verdict.REPRODUCED, Verdict.CLOSE, Verdict.INCONCLUSIVE, Verdict.NOT_REPRODUCED)
AIM_SCALE = (Verdict.MET, Verdict.INCONCLUSIVE, Verdict.MISSED)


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


_UNMEASURED = Estimate(math.nan, math.nan, math.nan, runs=0)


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
    aim : bool
        Whether it is an aim of this project, and no source's claim.
    cause : str
        Why it did not hold, which may be "The cause is unknown."; "" if it held.
    known_cause : str
        What `cause` says if it fails, or "" if we know of nothing.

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
    aim: bool = False
    known_cause: str = ""

    @property
    def cause(self) -> str:
        if self.verdict is Verdict.INCONCLUSIVE:
            return "Too few runs to decide: our interval holds values that pass and that fail."
        return (self.known_cause or "The cause is unknown.") if self.verdict in FAILED else ""


def explained(claim: Claim, cause: str) -> Claim:
    """Attach what is known to make the claim fail. It is shown only if the claim does."""
    return replace(claim, known_cause=cause)


def weakest(cases: Iterable[Claim]) -> Claim:
    """Return the first case with the worst verdict."""
    return max(cases, key=lambda case: list(Verdict).index(case.verdict))


def number_claim(
    statement: str,
    published: str,
    estimate: Estimate,
    *,
    sampled: Estimate | None = None,
    note: str = "",
) -> Claim:
    """Judge a number, given as it was printed: "0.5" is a looser claim than "0.50".

    `sampled` is the source's own interval, where its number came from a stated sample.
    """
    # Decimal arithmetic keeps a value that lies exactly on a limit inside it.
    printed = least = most = Decimal(published)
    half_digit = Decimal("0.5").scaleb(int(printed.as_tuple().exponent))
    if sampled is not None:
        least, most = (Decimal(end).quantize(half_digit) for end in (sampled.low, sampled.high))
    near = max(half_digit, min(CLOSE_DISTANCE, CLOSE_SHARE * abs(printed)))
    low, high = (Decimal(str(end)) for end in (estimate.low, estimate.high))
    verdict = _judged(
        inside=least - near <= low and high <= most + near,
        outside=high < least - near or most + near < low,
    )
    if verdict is Verdict.REPRODUCED and (high < least - half_digit or most + half_digit < low):
        verdict = Verdict.CLOSE
    test = (
        f"Our interval overlaps {least - half_digit} to {most + half_digit}, and lies within "
        f"{least - near} to {most + near}."
    )
    if sampled is not None:
        test += f" That allows for the error of the source's sample of {sampled.runs:,}."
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
    verdict = _judged(
        inside=above < estimate.low and estimate.high < below,
        outside=estimate.high <= above or below <= estimate.low,
    )
    measured = f"{of}: {estimate}" if of else str(estimate)
    return Claim(statement, published, measured, test, estimate, verdict, note)


def aim_claim(
    statement: str,
    published: str,
    estimate: Estimate | None,
    *,
    test: str,
    at_least: float = -math.inf,
    at_most: float = math.inf,
    of: str = "",
    note: str = "",
) -> Claim:
    """Judge an aim of ours as a bound, with its ends included. With no estimate, it is missed."""
    if estimate is None:
        estimate, measured, verdict = _UNMEASURED, of, Verdict.MISSED
    else:
        measured = f"{of}: {estimate}" if of else str(estimate)
        verdict = _judged(
            inside=at_least <= estimate.low and estimate.high <= at_most,
            outside=estimate.high < at_least or at_most < estimate.low,
            scale=AIM_SCALE,
        )
    statement = f"Our aim: {statement}"
    return Claim(statement, published, measured, test, estimate, verdict, note, aim=True)


def always_claim(
    statement: str, published: str, share: Estimate, *, test: str, note: str = ""
) -> Claim:
    """Judge words that allow no exception, from the share of runs that bore them out.

    One exception refutes them. Without one, the whole interval must be close to 1.
    """
    passed = round(share.value * share.runs)
    measured = f"{passed:,} of {share.runs:,} runs [{share.low:.1%}, {share.high:.1%}]"
    refuted = passed < share.runs
    verdict = _judged(inside=not refuted and share.low >= 1 - CLOSE_DISTANCE, outside=refuted)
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
        _judged(inside=not missing, outside=bool(missing)),
        " ".join(f"{label}: {'; '.join(facts)}." for label, facts in notes.items() if facts),
    )


def _judged(*, inside: bool, outside: bool, scale: Sequence[Verdict] = SOURCE_SCALE) -> Verdict:
    return scale[0] if inside else scale[-1] if outside else Verdict.INCONCLUSIVE
