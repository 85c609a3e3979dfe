"""The agents' part of a step. They act in turn, so each replica stays whole in one grid."""

from typing import Any, NamedTuple

import numpy as np

from cellsteer.base.checks import Integers
from cellsteer.base.streams import MOVE, PLACE, PROBE, WRITE, draw, stream
from cellsteer.engines.agents import (
    COUNT,
    COUNTS,
    WAS_ALIVE,
    Agents,
    Directed,
    Followers,
    Learners,
    X,
    Y,
)
from cellsteer.engines.cpu.grids import Grid
from cellsteer.engines.cpu.sites import CENTRE, block_at, code_of, copy_view, random_site, write
from cellsteer.engines.logic import chance, reinforced, reinforcement, walked
from cellsteer.jit.compiling import inline, inline_by_class
from cellsteer.jit.pointers import Pointer, copy, pointer_to
from cellsteer.jit.words import count_bits


class Replica(NamedTuple):
    number: np.uint64
    key: np.uint64
    places: Integers  # (agents, SLOTS). Each thread has its own, or they would share cache lines.
    rows: Pointer  # As `locate_rows` gives them.


class Turn(NamedTuple):
    agent: np.uint64  # An unsigned index spares the test for counting from the end.
    action: int
    y: int
    x: int
    luck: np.uint64  # The origin of this step's draws for writes.


@inline
def arrive(agents: Agents, grid: Grid, replica: Replica, starting: bool) -> None:
    """Scatter the agents at the start of a run, or put them back where they stood."""
    places, sites = replica.places, stream(replica.key, PLACE, 0)
    if not starting and agents.turns.places.size:
        copy(pointer_to(places), pointer_to(agents.turns.places[replica.number]), places.size)
    for agent in range(len(places) if starting else 0):
        y, x = random_site(grid.layout, draw(sites, agent))
        places[agent, Y], places[agent, X] = y, x


@inline
def leave(agents: Agents, replica: Replica) -> None:
    if agents.turns.places.size:
        kept = agents.turns.places[replica.number]
        copy(pointer_to(kept), pointer_to(replica.places), kept.size)


@inline
def _take_turns(agents: Agents, grid: Grid, replica: Replica, step: int, purpose: Any) -> None:
    layout, (count, actions, walking, _, _), places = grid.layout, agents.turns, replica.places
    moves, luck = stream(replica.key, purpose, step), stream(replica.key, WRITE, step)
    agent = 0 if actions == count else step % count * actions % count
    for action in range(actions):
        bits, place = draw(moves, action), places[np.uint64(agent)]
        if walking:
            y, x = walked(place[Y], place[X], layout.height, layout.width, layout.periodic, bits)
        else:
            y, x = random_site(layout, bits)
        place[Y], place[X] = y, x
        _take_turn(agents, grid, replica, Turn(np.uint64(agent), action, y, x, luck))
        agent = agent + 1 if agent + 1 < count else 0


def _flip(agents: Learners, grid: Grid, replica: Replica, turn: Turn) -> None:
    block, place = block_at(grid, replica.rows, turn.y, turn.x), replica.places[turn.agent]
    place[COUNT], place[WAS_ALIVE] = count_bits(block), block >> CENTRE & 1
    write(grid, turn.y, turn.x, 1 - place[WAS_ALIVE])


def _follow(agents: Followers, grid: Grid, replica: Replica, turn: Turn) -> None:
    strategies, block = (
        agents.strategies[replica.number],
        block_at(grid, replica.rows, turn.y, turn.x),
    )
    sensed = np.uint64(count_bits(block)) if strategies.shape[1] == COUNTS else code_of(block)
    threshold = strategies[min(turn.agent, np.uint64(len(strategies) - 1)), sensed]
    alive = chance(draw(turn.luck, turn.action), threshold)
    write(grid, turn.y, turn.x, alive)
    if agents.written.size:
        written = agents.written[replica.number, turn.action]
        written[0], written[1], written[2] = turn.y, turn.x, alive


def _look(agents: Directed, grid: Grid, replica: Replica, turn: Turn) -> None:
    site = agents.sites[replica.number, turn.action]
    site[0], site[1] = turn.y, turn.x
    copy_view(grid, turn.y, turn.x, agents.views[replica.number], turn.action)


def _write_as_directed(agents: Directed, grid: Grid, replica: Replica, step: int) -> None:
    writes = agents.writes[replica.number]
    for action in range(len(writes)):
        if writes[action, 2] >= 0:
            write(grid, writes[action, 0], writes[action, 1], writes[action, 2])


def _learn(agents: Learners, grid: Grid, replica: Replica, epoch: int) -> None:
    probabilities, visits = agents.probabilities[replica.number], agents.visits[replica.number]
    for agent in range(np.uint64(agents.turns.agents if epoch else 0)):
        place, learner = replica.places[agent], min(agent, np.uint64(len(probabilities) - 1))
        after = count_bits(block_at(grid, replica.rows, place[Y], place[X]))
        change = reinforcement(agents.targets[agent], place[COUNT], after, place[WAS_ALIVE])
        entry = learner, np.uint64(place[COUNT])
        probabilities[entry] = reinforced(probabilities[entry], change, agents.rate)
        visits[entry] += 1
    time = epoch if agents.every == 1 else epoch // agents.every
    if time * agents.every == epoch:
        traced = agents.trace[replica.number, time]
        copy(pointer_to(traced), pointer_to(probabilities), probabilities.size)


def _probe(agents: Learners, grid: Grid, replica: Replica, epoch: int) -> None:
    _take_turns(agents, grid, replica, epoch, PROBE)


def _move_on(agents: Followers | Directed, grid: Grid, replica: Replica, step: int) -> None:
    _take_turns(agents, grid, replica, step, MOVE)


def _wait(agents: Followers, grid: Grid, replica: Replica, step: int) -> None:
    pass


_take_turn = inline_by_class({Learners: _flip, Followers: _follow, Directed: _look})

act = inline_by_class({Learners: _probe, Followers: _move_on, Directed: _write_as_directed})
"""What agents do before the world takes a step."""

sense = inline_by_class({Learners: _learn, Followers: _wait, Directed: _move_on})
"""What they do once it has taken so many steps, which may be none."""
