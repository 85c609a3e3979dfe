"""Verdicts against cases worked by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cellsteer.studies.claims import (
    HELD,
    Estimate,
    aim_claim,
    always_claim,
    bounded_claim,
    explained,
    list_claim,
    number_claim,
    weakest,
)
from cellsteer.studies.intervals import share_of


def share(passed, runs):
    return share_of(np.arange(runs) < passed)


@pytest.mark.parametrize(
    ("published", "value", "low", "high", "verdict"),
    [
        # "0.25" stands for 0.245 to 0.255.
        ("0.25", 0.25, 0.25, 0.25, "reproduced"),
        ("0.25", 0.24, 0.235, 0.245, "reproduced"),
        ("0.25", 0.26, 0.255, 0.265, "reproduced"),
        ("0.25", 0.24, 0.2351, 0.2449, "close"),
        ("0.25", 0.26, 0.2551, 0.2649, "close"),
        ("0.25", 0.4, 0.1, 0.7, "inconclusive"),
        # The digits printed set the margin.
        ("0.5", 0.46, 0.459, 0.461, "reproduced"),
        ("0.50", 0.46, 0.459, 0.461, "not reproduced"),
        ("7", 7.4, 7.3, 7.5, "reproduced"),
        # Within 0.02, on either side. In floats, 0.17 - 0.15 is more than 0.02.
        ("0.15", 0.169, 0.168, 0.17, "close"),
        ("0.15", 0.131, 0.13, 0.132, "close"),
        ("0.15", 0.17, 0.169, 0.171, "inconclusive"),
        ("0.15", 0.171, 0.1701, 0.172, "not reproduced"),
        ("0.15", 0.129, 0.128, 0.1299, "not reproduced"),
        # A fifth of 0.06 is 0.012, which is tighter than 0.02.
        ("0.06", 0.071, 0.070, 0.072, "close"),
        ("0.06", 0.073, 0.0721, 0.074, "not reproduced"),
        ("-0.06", -0.071, -0.072, -0.070, "close"),
    ],
)
def test_a_number_is_judged_by_its_printed_digits(published, value, low, high, verdict):
    assert number_claim("x", published, Estimate(value, low, high, 8)).verdict == verdict


def test_a_number_claim_shows_both_values_and_its_test():
    claim = number_claim("x", "0.38", Estimate(0.3541, 0.3526, 0.3556, 8))
    assert (claim.published, claim.measured) == ("0.38", "0.354 [0.353, 0.356]")
    assert claim.test == "Our interval overlaps 0.375 to 0.385, and lies within 0.36 to 0.40."


@pytest.mark.parametrize(
    ("bounds", "verdict"),
    [
        ({"above": 0.9}, "reproduced"),
        ({"above": 1.0}, "inconclusive"),
        ({"above": 3.0}, "not reproduced"),
        ({"below": 3.1}, "reproduced"),
        ({"below": 3.0}, "inconclusive"),
        ({"above": 0, "below": 4}, "reproduced"),
        ({"above": 0, "below": 2.5}, "inconclusive"),
    ],
)
def test_words_need_the_whole_interval_inside_their_bounds(bounds, verdict):
    assert bounded_claim("x", "yes", Estimate(2, 1, 3, 8), test="t", **bounds).verdict == verdict


def test_one_exception_refutes_always():
    unanimous = always_claim("x", "always", Estimate(1, 0.996, 1, 1000), test="t")
    nearly = always_claim("x", "always", Estimate(0.999, 0.994, 0.99997, 1000), test="t")
    assert unanimous.verdict == "reproduced"
    assert nearly.verdict == "not reproduced"
    assert nearly.measured.startswith("999 of 1,000 runs")


@pytest.mark.parametrize(
    ("found", "runs", "verdict"),
    [(0, 40, "inconclusive"), (120, 3000, "reproduced"), (300, 3000, "not reproduced")],
)
def test_a_sampled_number_has_an_error_of_its_own(found, runs, verdict):
    assert number_claim("x", "0.023", share(found, runs), sampled=share(7, 300)).verdict == verdict
    assert number_claim("x", "0.023", share(found, runs)).verdict not in HELD


thousandths = st.integers(0, 60).map(lambda count: count / 1000)


@given(thousandths, thousandths, st.lists(thousandths, min_size=4, max_size=4), st.booleans())
def test_a_wider_interval_never_makes_a_claim_hold(offset, room, margins, sampled):
    value, (down, up, lower, higher) = 0.22 + offset, np.square(margins).tolist()
    source = share(2500, 10_000) if sampled else None
    for judge in (
        lambda ours: number_claim("x", "0.25", ours, sampled=source),
        lambda ours: bounded_claim("x", "", ours, test="", above=0.25 - room, below=0.25),
        lambda ours: aim_claim("x", "", ours, test="", at_least=0.25, at_most=0.25 + room),
    ):
        sure = judge(Estimate(value, value - down, value + up, 64)).verdict
        vague = judge(Estimate(value, value - down - 9 * lower, value + up + 9 * higher, 4)).verdict
        # An interval that is close throughout may come to touch the printed number.
        assert vague in (sure, "inconclusive") or (sure, vague) == ("close", "reproduced")


@given(st.integers(0, 2), st.integers(2, 300), st.integers(2, 9))
def test_fewer_runs_never_make_always_hold(exceptions, runs, times):
    few, many = (
        always_claim("x", "", share(k * (runs - exceptions), k * runs), test="").verdict
        for k in (1, times)
    )
    assert few in (many, "inconclusive")
    # The exact lower end with no exception is 0.025 ** (1 / runs).
    assert (few == "reproduced") == (not exceptions and 0.025 ** (1 / runs) >= 0.98)


def test_a_cause_is_given_only_for_what_did_not_hold():
    held, unsure, failed = (
        bounded_claim("x", "", Estimate(2, 1, 3, 8), test="", above=limit) for limit in (0, 2, 4)
    )
    assert explained(held, "Noise.").cause == ""
    assert explained(unsure, "Noise.").cause.startswith("Too few runs")
    assert (explained(failed, "Noise.").cause, failed.cause) == ("Noise.", "The cause is unknown.")
    assert weakest([held, unsure, failed]) is failed


def test_estimates_print_without_needless_digits_or_signs():
    assert str(Estimate(12345.6, 12000.2, 12691.0, 8)) == "12,346 [12,000, 12,691]"
    assert str(Estimate(0.0, -0.0001, 0.0001, 8)) == "0.000 [0.000, 0.000]"


def test_a_list_needs_every_fact_and_tolerates_more():
    whole = list_claim("Speeds", ["-1", "+1"], ["+1", "0", "-1"])
    assert (whole.verdict, whole.note) == ("reproduced", "Also found: 0.")
    part = list_claim("Speeds", ["-1", "+1"], ["+1"])
    assert (part.verdict, part.measured) == ("not reproduced", "1 of 2 found")
    assert part.note == "Missing: -1."
