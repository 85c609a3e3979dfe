"""What the Steer page offers to try: values of its fields by name."""

from typing import Any

_LIFE = {"rule": "life", "target": 0.3, "speed": 1}
_LESSON = {"controller": "applying", "epochs": 20_000, "speed": 4}
_EPIDEMIC = {"rule": "sirs", "size": 100, "target": 0, "speed": 0.25}
_EPIDEMIC |= {"counted": "infected", "written": "susceptible, recovered"}
_ENDS = {"size": 42, "actuators": "edges", "region": "inside", "controller": "plan", "speed": 0.25}

PRESETS: dict[str, dict[str, Any]] = {
    "Learn, then apply": {"speed": 4},
    "Apply a finished lesson": _LESSON,
    "Feedback hits its target": _LESSON | {"method": "feedback", "target": 0.3},
    "Learners fall short in Life": _LESSON | _LIFE,
    "Lookahead holds Life": _LIFE | {"controller": "lookahead", "target": 0.12},
    "A team tames Life": _LIFE | {"controller": "team", "speed": 0.25},
    "A team finds no way": _LIFE | {"controller": "team", "target": 0.7},
    "End an epidemic": _EPIDEMIC | {"controller": "greedy"},
    "An epidemic outruns chance visits": _EPIDEMIC
    | _LESSON
    | {"method": "feedback", "epochs": 500},
    "Steer a ring from its ends": _ENDS | {"rule": "W150", "goal": "11:31"},
    "Prove that a ring cannot be steered": _ENDS | {"rule": "W110", "goal": "::2"},
}
