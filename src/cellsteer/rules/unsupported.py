"""Golly's rule families that are out of scope, refused by name."""

import re

from cellsteer.base.errors import InputError

_MULTI_STATE = {
    "a Generations rule": r"[bs0-9][^/]*/[^/]*/[cg]?[0-9]+[vh]?|/[^/]*/[0-9]+[vh]?|g[0-9]+/?b.*",
    "a History rule": r".+history",
    "a Super rule": r".+super",
    "a multi-state rule table": r"wireworld|langton'?s-?(loops?|ant)|brian'?s-?brain",
}


def refuse_bounded_grid(text: str) -> None:
    if re.search(r":[tpkcs][0-9]", text):
        raise InputError(
            "a bounded-grid suffix is not part of a rule; remove it, and give the lattice's shape "
            "and boundary separately"
        )


def refuse_other_families(text: str) -> None:
    for family, shape in _MULTI_STATE.items():
        if re.fullmatch(shape, text):
            raise InputError(f"it is {family}; only rules with two states are supported")
    if re.match(r"r[0-9]+,", text):
        raise InputError(
            "it is a Larger than Life rule; only the 3x3 neighbourhood is supported in two "
            "dimensions"
        )
