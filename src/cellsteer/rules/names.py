"""Rules that go by a name."""

import difflib
import re
from types import MappingProxyType

from cellsteer.base.errors import InputError

_PLANE = {
    "2x2": "B36/S125",
    "anneal": "B4678/S35678",
    "coral": "B3/S45678",
    "daynight": "B3678/S34678",
    "diamoeba": "B35678/S5678",
    "highlife": "B36/S23",
    "life": "B3/S23",
    "lifewithoutdeath": "B3/S012345678",
    "maze": "B3/S12345",
    "morley": "B368/S245",
    "replicator": "B1357/S1357",
    "seeds": "B2/S",
}
# The sources and scores of these are in `published.py`.
_PUBLISHED = {
    "majority": "hex:000101170117177f0117177f177f7fff",
    "phi_exp": "hex:0505408305c90101200b0efb94c7cff7",
    "phi_par": "hex:0504058705000f77037755837bffb77f",
    "gkl": "hex:005f005f005f005f005fff5f005fff5f",
    "davis": "hex:002f035f001fcf1f002ffc5f001fff1f",
    "das": "hex:070007ff0f000fff0f0007ff0f310fff",
    "andre_bennett_koza": "hex:050055050500550555ff55ff55ff55ff",
    "coevolution_1": "hex:011430d7110f395705b4ff17f13df957",
    "coevolution_2": "hex:1451305c0050ce5f1711ff5f0f53cf5f",
    "wolz_de_oliveira": "hex:1461077c0f00cebf1721047f0f333fbf",
    "wolz_de_oliveira_2": "hex:0203330f01df7b17028cff0fc11f79d7",
    "wolz_de_oliveira_4": "hex:0720037f0710c53f0fe00c7f07ddf53f",
    "phi_sync": "hex:feb1c6eab8e0c4da6484a5aaf410c8a0",
    "parity_2013": (
        "hex:0000ff0fffc000cfffff0f0f0000fdcf0000ff0f00c000cf0000ff0fff00fdcf"
        "0000ff0fffc000cf00000f0f0000fdcf0000ff0f00c000cfffff0000ff00fdcf"
    ),
    "parity_2025": (
        "hex:0000f30ffff000cfffffff0f0000fdcf0000f30f000000cf0000ff0fff00fdcf"
        "0000f30ffff000cf0000ff0f0000fdcf0000f30f000000cfffff0000ff00fdcf"
    ),
    "gkl_2d": "MAPBQ81Pw",
}
# And those of these in `evolved.py`.
_EVOLVED = {
    "evolved_radius_3": ("hex:0350441f01cff80f035cf71f013ffb1f"),
    "evolved_radius_4": (
        "hex:030000033303103010c7ffff000ff02f030d0fc3f323ff3fffcbff0f038ff33f"
        "0300000fb303103000c7f3ff030ff03f030d0f33f323ff3fffcb3f0f038ff13f"
    ),
    "evolved_from_published": (
        "hex:007f0c00000f3dff003f0300f03f0fff08ffec0000f03fff003ff3f2ff330fff"
        "003f0c00030f3dff003f0300f0330fff00ffec0000f03ffb003ff3f3ff330fff"
    ),
    "evolved_for_noise": ("hex:010401d70015055d6d57ffdd1f55cf5f"),
    "evolved_lattice": (
        "MAPAABEHQ8PRB0AAHcdDw93HQAARB0AAEQ9//93HQAAdx1Xf0QdDw9EHXv/dx0PD3cfAABEHf//RB///3cf//93Pw"
    ),
    "evolved_large_lattice": (
        "MAPBABEHQ8PRB1AAHcdDw93HQAARB0AAEQ8//93HQAAdw1Xf0QdDw9EHXv/dx0PD3cfAABEHf//RB///3cf//93Pw"
    ),
    "evolved_synchronisation": (
        "MAP////v///9//7/vf/37////+///v3//v++////f/7///737///vf//////+////3++//////77/+3///v///96A"
    ),
}
NAMES = MappingProxyType(_PLANE | _PUBLISHED | _EVOLVED)


def joined(name: str) -> str:
    return re.sub(r"[-_&']", "", name)


_BY_JOINED_NAME = {joined(name): text for name, text in NAMES.items()}
_BY_TABLE = {text: name for name, text in (_EVOLVED | _PUBLISHED).items()}


def look_up(text: str) -> str | None:
    """Return the text of the rule with this name, however its words are joined."""
    return _BY_JOINED_NAME.get(joined(text))


def of_table(text: str) -> str:
    """Return a catalogue's name for a table, which nobody could read, or else the text itself."""
    return _BY_TABLE.get(text, text)


def unknown(text: str) -> InputError:
    from cellsteer.rules.models import MODELS

    nearest = difflib.get_close_matches(text.partition("(")[0], [*NAMES, *MODELS], n=1, cutoff=0.7)
    if nearest:
        return InputError(f"no rule has this name; did you mean {nearest[0]!r}?")
    return InputError(
        "no rule has this name; write a rule such as B3/S23, H3H23, MGE5 or W110, or a name such "
        "as life, gkl or sirs (cellsteer.rules.NAMES and MODELS have them all)"
    )
