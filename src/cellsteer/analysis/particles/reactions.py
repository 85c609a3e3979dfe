"""Count what goes into and comes out of each meeting of particles."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from cellsteer.analysis.particles.species import NONE, Particle, components, travelling
from cellsteer.analysis.particles.walls import Indices, Walls


@dataclass(frozen=True)
class Reaction:
    """A collision, an annihilation (nothing comes out) or a decay (one particle goes in)."""

    inputs: tuple[Particle, ...]
    """From left to right, as are the outputs."""
    outputs: tuple[Particle, ...]
    seen: int = field(compare=False)

    def __str__(self) -> str:
        before, after = (" + ".join(map(str, side)) for side in (self.inputs, self.outputs))
        return f"{before} -> {after or 'nothing'}"


def find_reactions(
    walls: Walls, particles: Sequence[Particle], species: Indices, steps: int
) -> tuple[Reaction, ...]:
    """Return the reactions that both began and ended inside the diagrams, commonest first."""
    count = len(species)
    moves = travelling(walls, species)
    known = species != NONE
    # A particle's arrival and departure are two nodes, so that no event reaches along its track.
    arrival = np.arange(count)
    departure = np.where(known, arrival + count, arrival)
    event = components(2 * count, departure[walls.parents[~moves]], walls.children[~moves])
    cut_off = {*event[arrival[walls.step == 0]], *event[departure[walls.step == steps]]}

    ends, begins = known.copy(), known.copy()
    ends[walls.parents[moves]] = begins[walls.children[moves]] = False
    track = components(count, walls.parents[moves], walls.children[moves])
    last, first = (
        members[np.argsort(track[members])] for members in map(np.flatnonzero, (ends, begins))
    )
    # What an event sends out and takes back is part of it.
    outside = event[departure[last]] != event[arrival[first]]
    inputs = _by_event(last[outside], event[departure])
    outputs = _by_event(first[outside], event[arrival])

    centre = walls.start + walls.width // 2
    velocity = np.array([float(particle.velocity or 0) for particle in particles])
    life = np.searchsorted(track[first], track)  # A particle's index in `first` and `last`.

    def in_order(members: list[int], step: int) -> tuple[int, ...]:
        """Order particles by where they were at one step, since an event drifts as it lasts."""
        kinds, lives = species[members], life[members]
        nearest = np.clip(step, walls.step[first[lives]], walls.step[last[lives]])
        places = walls.offset(centre[members[:1]], centre[members])
        order = np.argsort(places + velocity[kinds] * (nearest - walls.step[members]))
        return tuple(kinds[order].tolist())

    def sides(index: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
        before, after = inputs[index], outputs[index]
        began, ended = walls.step[before].min(), walls.step[after].max(initial=0)
        return in_order(before, began), in_order(after, ended)

    seen = Counter(map(sides, inputs.keys() - cut_off))
    reactions = (
        Reaction(tuple(particles[i] for i in before), tuple(particles[i] for i in after), times)
        for (before, after), times in sorted(seen.items(), key=lambda item: (-item[1], item[0]))
        if before != after  # Neighbours that only brushed.
    )
    return tuple(filter(_joins_its_domains, reactions))


def _joins_its_domains(reaction: Reaction) -> bool:
    """Tell whether both sides lead, particle by particle, between the same two domains.

    An event that closes round the ring, or outlasts its neighbours, may have no such order.
    """
    left, right = reaction.inputs[0].left, reaction.inputs[-1].right
    return all(
        [left, *(particle.right for particle in side)]
        == [*(particle.left for particle in side), right]
        for side in (reaction.inputs, reaction.outputs)
    )


def _by_event(members: Indices, event: Indices) -> defaultdict[int, list[int]]:
    groups = defaultdict(list)
    for member, index in zip(members.tolist(), event[members].tolist(), strict=True):
        groups[index].append(member)
    return groups
