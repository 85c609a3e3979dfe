"""What pictures and summaries call a world's density and writes, so that none misleads."""

from cellsteer.control.world import World


def density_label(world: World) -> str:
    """Say "density" only of the live cells of a whole world."""
    what = "density" if _counts_live_cells(world) else f"share {_named(world, world.counted)}"
    return what if world.region is None else f"{what} in the region"


def choice_label(world: World) -> str:
    """Say what P(m) is the chance of writing, and in place of what if that is not plain."""
    if (world.rule.states, world.choices) == (2, (0, 1)):
        return "1"
    *other, chosen = (_named(world, state, "state") for state in world.choices)
    return f"{chosen}, else {other[0] if other else 'nothing'}"


def unusual(world: World) -> dict[str, str]:
    """Describe its masks and states, leaving out what goes without saying."""
    facts, names = {}, world.rule.state_names
    for name, mask in (("actuators", world.actuators), ("region", world.region)):
        if mask is not None:
            facts[name] = f"{mask.sum():,} of {mask.size:,} cells"
    if not _counts_live_cells(world):
        facts["counted"] = names[world.counted]
    if len(world.written) < world.rule.states:
        facts["written"] = ", ".join(names[state] for state in world.written)
    return facts


def _counts_live_cells(world: World) -> bool:
    return (world.rule.states, world.counted) == (2, 1)


def _named(world: World, state: int, before_a_number: str = "in state") -> str:
    name = world.rule.state_names[state]
    return f"{before_a_number} {name}" if name.isdecimal() else name
