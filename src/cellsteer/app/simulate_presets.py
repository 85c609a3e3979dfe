"""The Simulate page's presets: for each rule, a start that shows it well."""

from typing import Any

from cellsteer.app.upload import uploaded

# Two loops send out a pulse every 12 and every 18 steps, each through a diode. A gate passes a
# pulse that comes alone and cancels two that meet. A is a head, B a tail and C a conductor.
_CIRCUIT = b"""x = 42, y = 13, rule = WireWorld
.BACCC......CC$
C.....CCCCCCC.CCCCC............CCCCCCCCCCC$
.CCCCC......CC.....C..........C$
...................C..........C$
....................C.........C$
...................CCCC.......C$
...................C..CCCCCCCC.CCCCCCCCCCC$
...................CCCC.......C$
....................C.........C$
...................C..........C$
.BACCCCCC...CC.....C..........C$
C........CCCC.CCCCC............CCCCCCCCCCC$
.CCCCCCCC...CC!"""

PRESETS: dict[str, dict[str, Any]] = {
    "Life, from a soup": {"rule": "life", "density": 0.35},
    "Day and night": {"rule": "B3678/S34678", "size": 256},
    "Domains that coarsen": {"rule": "M46789", "size": 512},
    "Stripes, one cell at a time": {"rule": "MLE4s"},
    "Forest fire": {
        "rule": "forest_fire(growth=0.005, lightning=5e-6)",
        "size": 256,
        "shares": "0.45, 0.55, 0",
    },
    "An epidemic (SIRS)": {
        "rule": "sirs(infection=0.4, recovery=0.1, waning=0.01)",
        "size": 256,
        "shares": "0.9998, 0.0002, 0",
    },
    "Brian's Brain": {"rule": "brians_brain", "size": 256, "shares": "0.9, 0.1, 0"},
    "A WireWorld circuit": {
        "rule": "wireworld",
        "size": 50,
        "file": uploaded("circuit.rle", _CIRCUIT),
        "speed": 0.1,
    },
    "Bosco's gliders, range 5": {"rule": "bosco", "size": 256, "density": 0.5},
    "Cyclic spirals": {"rule": "cyclic(states=14)", "size": 256, "speed": 4},
    "An excitable medium": {
        "rule": "greenberg_hastings(states=8, threshold=5, radius=3, neighbourhood=moore)",
        "size": 256,
    },
    "Ising, just below critical": {"rule": "ising(temperature=2.2)", "size": 256},
    "Toom's vote, with noise": {"rule": "toom@n0.04", "size": 256},
    "Rule 110": {"rule": "W110", "size": 300},
    "Rule 30, from one cell": {"rule": "W30", "size": 301, "density": 0.0},
    "Three colours, from one cell": {"rule": "W777,R1,K3,T", "size": 301, "shares": "1, 0, 0"},
    "Domany-Kinzel, near its threshold": {"rule": "domany_kinzel(p1=0.71)", "size": 300},
}
