"""`table1:` and base64, the text of a rule that no other notation can spell. The 1 is a version.

It is JSON of the neighbourhood's block and the transition's arrays, compressed with zlib.
"""

import base64
import json
import zlib
from contextlib import suppress

import numpy as np

from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_RADIUS, MAX_STATES, MAX_TABLE
from cellsteer.rules.forms import Form, settled
from cellsteer.rules.neighbourhoods import Neighbourhood
from cellsteer.rules.transitions import Arrangements, Counts, Tree, narrowed

PREFIX = "table1:"

_KINDS = {kind.__name__.lower(): kind for kind in (Arrangements, Counts, Tree)}
_LONGEST_JSON = 32 * MAX_TABLE
# What decoding raises when any part has another type or shape than it should.
_DAMAGE = (
    *(ValueError, TypeError, LookupError, AttributeError),
    *(OverflowError, RecursionError, zlib.error),
)


def spell(form: Form) -> str:
    return PREFIX + base64.urlsafe_b64encode(zlib.compress(as_json(form))).decode().rstrip("=")


def read(characters: str) -> Form:
    """Read what follows the prefix. Kernels trust a rule, so all of it is checked."""
    with suppress(*_DAMAGE):
        unpacker = zlib.decompressobj()
        text = unpacker.decompress(base64.urlsafe_b64decode(characters + "=="), _LONGEST_JSON)
        if unpacker.eof and not unpacker.unused_data:
            form = _of_json(text)
            # Writing it again shows any number that was rounded or wrapped on the way in.
            if _is_sound(form) and as_json(form) == text:
                return settled(*form)
    raise InputError("its table is damaged or cut short; copy the whole of str(rule)")


def as_json(form: Form) -> bytes:
    arrays = {"block": form.neighbourhood.block().astype(np.uint8), **form.transition.arrays()}
    content = {name: array.tolist() for name, array in arrays.items() if array is not None}
    kind = type(form.transition).__name__.lower()
    return json.dumps([kind, content], separators=(",", ":")).encode()


def _of_json(text: bytes) -> Form:
    kind, content = json.loads(text)
    block, chances = content.pop("block"), content.pop("chances", None)
    arrays = {name: np.array(numbers, np.int64) for name, numbers in content.items()}
    if "outcomes" in arrays:
        arrays["outcomes"] = narrowed(arrays["outcomes"], len(chances or ()))
    chances = None if chances is None else np.array(chances, np.float64)
    return Form(Neighbourhood.of(block), _KINDS[kind](**arrays, chances=chances))


def _is_sound(form: Form) -> bool:
    neighbourhood, transition = form
    chances = transition.chances
    if chances is not None and not (
        chances.shape[1:] == (transition.states,)
        and 0 <= chances.min() <= chances.max() <= 1
        and np.allclose(chances.sum(axis=1), 1)
    ):
        return False
    return (
        neighbourhood.dimensions in (1, 2)
        and neighbourhood.radius <= MAX_RADIUS
        and len(neighbourhood) > 0
        and 2 <= transition.states <= MAX_STATES
        and transition.fits(len(neighbourhood))
    )
