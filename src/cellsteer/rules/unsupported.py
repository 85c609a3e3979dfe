"""What Golly's users may write that is no rule's text here, refused by name."""

import re

from cellsteer.base.errors import InputError


def refuse_bounded_grid(text: str) -> None:
    if re.search(r":[tpkcs][0-9]", text):
        raise InputError(
            "a bounded-grid suffix is not part of a rule; remove it, and give the lattice's shape "
            "and boundary separately"
        )


def is_built_into_golly(text: str) -> bool:
    return text in ("jvn29", "nobili32", "hutton32")


def is_in_a_file(text: str) -> bool:
    return bool(re.fullmatch(r".+history|.+super|langton'?s-?(loops?|ant)|.+\.rule", text))


def refuse_other_families(text: str) -> None:
    if is_built_into_golly(text):
        raise InputError(
            "it is built into Golly, which has no .rule file for it; it is not supported"
        )
    if is_in_a_file(text):
        raise InputError("Golly defines it in a .rule file; read that file with read_rule(path)")
