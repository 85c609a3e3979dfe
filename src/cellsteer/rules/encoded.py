"""`table1:` and base64, the text of a rule that no other notation can spell. The 1 is a version.

It is JSON of the neighbourhood's block and the transition's arrays, compressed with zlib.
"""

import base64
import json
import zlib

import numpy as np

from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_FILE_BYTES, MAX_RADIUS, MAX_STATES
from cellsteer.rules.forms import Form, settled
from cellsteer.rules.neighbourhoods import Neighbourhood
from cellsteer.rules.transitions import Arrangements, Counts, Tree, narrowed

PREFIX = "table1:"

_KINDS = {kind.__name__.lower(): kind for kind in (Arrangements, Counts, Tree)}


def spell(form: Form) -> str:
    arrays = {"block": form.neighbourhood.block().astype(np.uint8), **form.transition.arrays()}
    content = {name: array.tolist() for name, array in arrays.items() if array is not None}
    text = json.dumps([type(form.transition).__name__.lower(), content], separators=(",", ":"))
    return PREFIX + base64.urlsafe_b64encode(zlib.compress(text.encode())).decode().rstrip("=")


def read(characters: str) -> Form:
    """Read what follows the prefix. Kernels trust a rule, so all of it is checked."""
    try:
        unpacker = zlib.decompressobj()
        text = unpacker.decompress(base64.urlsafe_b64decode(characters + "=="), MAX_FILE_BYTES)
        kind, content = json.loads(text)
        block, chances = np.array(content.pop("block"), np.bool_), content.pop("chances", None)
        arrays = {name: np.array(numbers, np.int64) for name, numbers in content.items()}
        if "outcomes" in arrays:
            arrays["outcomes"] = narrowed(arrays["outcomes"], len(chances or ()))
        chances = None if chances is None else np.array(chances, np.float64)
        transition = _KINDS[kind](**arrays, chances=chances)
        side, states = len(block), transition.states
        if (
            unpacker.eof
            and block.shape in ((side,), (side, side))
            and side in range(3, 2 * MAX_RADIUS + 2, 2)
            and 2 <= states <= MAX_STATES
            and (
                chances is None
                or (
                    chances.shape[1:] == (states,)
                    and chances.min() >= 0
                    and np.allclose(chances.sum(axis=1), 1)
                )
            )
            and transition.fits(len(neighbourhood := Neighbourhood.of(block)))
        ):
            return settled(neighbourhood, transition)
    except (
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        OverflowError,
        RecursionError,
        zlib.error,
    ):
        pass
    raise InputError("its table is damaged or cut short; copy the whole of str(rule)")
