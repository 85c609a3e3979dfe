"""`cellsteer models`: which named models are there?"""

from typing import Any

import cellsteer as cs
from cellsteer.cli import display, options, outputs
from cellsteer.rules import MODELS


def models(as_json: options.Json = False) -> None:
    """List the named models, with their parameters and citations.

    Give one to run by its name, or with values, as in "sirs(infection=0.4)".
    """
    entries = list(map(_described, MODELS))
    if as_json:
        print(outputs.as_json("models", {"models": entries}))
        return
    for entry in entries:
        defaults = [f"{name}={value}" for name, value in entry["parameters"].items()]
        names = entry["state_names"]
        states = f"{len(names)}" if names[0] == "0" else ", ".join(names)
        where = "ring" if entry["dimensions"] == 1 else "lattice"
        facts = {
            "name": entry["name"],
            "about": entry["description"],
            "parameters": ", ".join(defaults),
            "states": states,
            "runs": f"on a {where}, with {entry['update']} update",
            "source": entry["source"],
        }
        display.show_facts(facts)
        print()


def _described(name: str) -> dict[str, Any]:
    """A model's docstring ends with a sentence that gives its source."""
    rule = cs.Rule.parse(name)
    about, _, source = " ".join((MODELS[name].__doc__ or "").split()).rpartition(". ")
    return {
        "name": name,
        "description": f"{about}.",
        **outputs.attributes(rule, "parameters", "state_names", "dimensions", "update"),
        "source": source,
    }
