"""Rules from the literature on density classification, synchronisation and parity.

The tables and scores come from public transcriptions of the papers, not from the papers themselves.
The two-dimensional rules are built from recalled definitions.
"""

from dataclasses import dataclass
from types import MappingProxyType

from cellsteer.rules.rule import Rule

PUBLISHED_SIZES = (149, 599, 999)
"""The rings on which the papers score their rules."""

_GACS = (
    "Gács, Kurdyumov and Levin (1978), One-dimensional uniform arrays that wash out finite "
    "islands, Problemy Peredachi Informatsii 14(3), 92-96"
)
_MITCHELL = (
    "Mitchell, Crutchfield and Das (1996), Evolving Cellular Automata with Genetic Algorithms: "
    "A Review of Recent Work, EvCA'96"
)
_ANDRE = (
    "Andre, Bennett and Koza (1996), Discovery by Genetic Programming of a Cellular Automata Rule "
    "that is Better than any Known Rule for the Majority Classification Problem, Genetic "
    "Programming 1996, 3-11"
)
_JUILLE = (
    'Juillé and Pollack (1998), Coevolving the "Ideal" Trainer: Application to the Discovery of '
    "Cellular Automata Rules, Genetic Programming 1998"
)
_WOLZ = (
    "Wolz and de Oliveira (2008), Very Effective Evolutionary Techniques for Searching Cellular "
    "Automata Rule Spaces, Journal of Cellular Automata 3(4), 289-312"
)
_DAS = (
    "Das, Crutchfield, Mitchell and Hanson (1995), Evolving Globally Synchronized Cellular "
    "Automata, Sixth International Conference on Genetic Algorithms, 336-343"
)
_INFERRED = "The attribution is inferred from a label in public code, and no score was seen."


@dataclass(frozen=True)
class PublishedScore:
    """A share of unbiased rings solved. `steps` is None unless the source's limit is known."""

    size: int
    value: float
    source: str
    steps: int | None = None


@dataclass(frozen=True)
class PublishedRule:
    name: str
    task: str
    citation: str
    scores: tuple[PublishedScore, ...] = ()
    caveat: str = ""

    @property
    def rule(self) -> Rule:
        return Rule.parse(self.name)

    def score_at(self, size: int) -> PublishedScore | None:
        """Return the first score listed for rings of this size, if there is one."""
        return next((score for score in self.scores if score.size == size), None)


def _by_size(source: str, *values: float) -> tuple[PublishedScore, ...]:
    return tuple(
        PublishedScore(*pair, source) for pair in zip(PUBLISHED_SIZES, values, strict=True)
    )


def _mitchell(*values: float) -> tuple[PublishedScore, ...]:
    return _by_size("Mitchell, Crutchfield and Das 1996", *values)


def _juille(*values: float) -> tuple[PublishedScore, ...]:
    return _by_size("Juillé and Pollack 1998", *values)


def _andre(value: float) -> PublishedScore:
    return PublishedScore(149, value, "Andre, Bennett and Koza 1996", steps=600)


_CATALOGUE = (
    PublishedRule("majority", "density", _MITCHELL, _mitchell(0.0, 0.0, 0.0)),
    PublishedRule("phi_exp", "density", _MITCHELL, _mitchell(0.652, 0.515, 0.503)),
    PublishedRule("phi_par", "density", _MITCHELL, _mitchell(0.769, 0.725, 0.714)),
    PublishedRule(
        "gkl",
        "density",
        _GACS,
        _by_size("Crutchfield and Mitchell 1995", 0.816, 0.766, 0.757)
        + _juille(0.815, 0.773, 0.759),
        "The title and pages of the 1978 paper are recalled, not checked.",
    ),
    PublishedRule("davis", "density", f"Davis (1995), as listed in {_ANDRE}", (_andre(0.818),)),
    PublishedRule(
        "das",
        "density",
        f"Das (1995), as listed in {_ANDRE}",
        (*_juille(0.823, 0.778, 0.764), _andre(0.82178)),
    ),
    PublishedRule(
        "andre_bennett_koza", "density", _ANDRE, (*_juille(0.824, 0.764, 0.730), _andre(0.82326))
    ),
    PublishedRule("coevolution_1", "density", _JUILLE, _juille(0.851, 0.810, 0.795)),
    PublishedRule("coevolution_2", "density", _JUILLE, _juille(0.860, 0.802, 0.785)),
    PublishedRule(
        "wolz_de_oliveira",
        "density",
        _WOLZ,
        (PublishedScore(149, 0.889, "Wolz and de Oliveira 2008"),),
        "The score is recalled, not checked, and its step limit is unknown.",
    ),
    PublishedRule("wolz_de_oliveira_2", "density", _WOLZ, caveat=_INFERRED),
    PublishedRule("wolz_de_oliveira_4", "density", _WOLZ, caveat=_INFERRED),
    PublishedRule(
        "phi_sync",
        "synchronisation",
        _DAS,
        _by_size("Das, Crutchfield, Mitchell and Hanson 1995", 1.0, 1.0, 1.0),
    ),
    PublishedRule(
        "parity_2013",
        "parity",
        "Betel, de Oliveira and Flocchini (2013)",
        caveat="The table is the one labelled BFOo in the history of the repository annenca/BFOc. "
        "It fails on 13 rings of 13 cells, the rotations of 0001110101001.",
    ),
    PublishedRule(
        "parity_2025",
        "parity",
        "Wolnik, Nenca, Balbi and De Baets (2025), arXiv:2501.08684",
        caveat="The table is from the repository annenca/BFOc. We have checked every odd ring of "
        "5 to 13 cells.",
    ),
    PublishedRule(
        "gkl_2d",
        "density",
        f"A two-dimensional form of the rule of {_GACS}",
        caveat="Built from a recalled definition: a dead cell takes the majority of itself, north "
        "and east, and a live one that of itself, south and west. No score was seen.",
    ),
    PublishedRule(
        "toom",
        "density",
        "Toom (1980), in Multicomponent Random Systems",
        caveat="Built from a recalled definition: the majority of the cell, north and east. No "
        "score was seen.",
    ),
)
PUBLISHED = MappingProxyType({entry.name: entry for entry in _CATALOGUE})
