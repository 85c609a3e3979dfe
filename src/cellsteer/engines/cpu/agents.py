"""The agents' part of a step. They act in turn, so each replica stays whole in one grid."""

from typing import Any, NamedTuple

import numpy as np

from cellsteer.base.checks import Integers
from cellsteer.base.streams import CERTAIN, MOVE, PLACE, PROBE, WRITE, draw, stream
from cellsteer.engines.agents import (
    COUNT,
    COUNTS,
    NO_FLIP,
    PASS,
    WAS_HIGH,
    WROTE_HIGH,
    Access,
    Agents,
    Directed,
    Followers,
    FullAccess,
    Learners,
    Regulators,
    VariantLearners,
    X,
    Y,
)
from cellsteer.engines.cpu.access import choice, code_at, land, walk, write
from cellsteer.engines.cpu.grids import Grid
from cellsteer.engines.cpu.sites import CENTRE, copy_view
from cellsteer.engines.logic import chance, reinforced, reinforcement
from cellsteer.jit.compiling import inline, inline_by_class
from cellsteer.jit.pointers import Pointer, copy, pointer_to
from cellsteer.jit.words import count_bits

_SURE = 4  # Standard errors, at which evidence overturns what agents presume of a write.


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
        y, x = land(agents.turns.access, grid.layout, draw(sites, agent))
        places[agent, Y], places[agent, X] = y, x


@inline
def leave(agents: Agents, replica: Replica) -> None:
    if agents.turns.places.size:
        kept = agents.turns.places[replica.number]
        copy(pointer_to(kept), pointer_to(replica.places), kept.size)


@inline
def _counted_at(agents: Agents, grid: Grid, replica: Replica, y: int, x: int) -> Any:
    access = agents.turns.access
    return code_at(access, grid, replica.rows, y, x, access.counted)


@inline
def _write_choice(access: FullAccess | Access, grid: Grid, turn: Turn, high: Any) -> Any:
    state = choice(access, high)
    write(access, grid, turn.y, turn.x, state)
    return state


@inline
def _take_turns(agents: Agents, grid: Grid, replica: Replica, step: int, purpose: Any) -> None:
    layout, (count, actions, walking, _, access, _), places = (
        grid.layout,
        agents.turns,
        replica.places,
    )
    moves, luck = stream(replica.key, purpose, step), stream(replica.key, WRITE, step)
    agent = 0 if actions == count else step % count * actions % count
    for action in range(actions):
        bits, place = draw(moves, action), places[np.uint64(agent)]
        if walking:
            y, x = walk(access, layout, place[Y], place[X], bits)
        else:
            y, x = land(access, layout, bits)
        place[Y], place[X] = y, x
        _take_turn(agents, grid, replica, Turn(np.uint64(agent), action, y, x, luck))
        agent = agent + 1 if agent + 1 < count else 0


@inline
def _note_cell(agents: Agents, grid: Grid, replica: Replica, turn: Turn) -> Any:
    """Keep the agent's count and whether its cell is high, and return the latter."""
    access, place = agents.turns.access, replica.places[turn.agent]
    code = _counted_at(agents, grid, replica, turn.y, turn.x)
    place[COUNT] = count_bits(code)
    if access.high != access.counted:
        code = code_at(access, grid, replica.rows, turn.y, turn.x, access.high)
    place[WAS_HIGH] = code >> CENTRE & 1
    return place[WAS_HIGH]


@inline
def _draw_write(agents: VariantLearners | Regulators, replica: Replica, turn: Turn) -> Any:
    """Return 1 with the chance that the agent's strategy gives to the count that it sensed."""
    strategies = agents.probabilities[replica.number]
    learner = min(turn.agent, np.uint64(len(strategies) - 1))
    probability = strategies[learner, replica.places[turn.agent, COUNT]]
    return np.int64(chance(draw(turn.luck, turn.action), np.uint64(probability * CERTAIN)))


def _flip(agents: Learners, grid: Grid, replica: Replica, turn: Turn) -> None:
    _write_choice(agents.turns.access, grid, turn, 1 - _note_cell(agents, grid, replica, turn))


def _flip_or_act(agents: VariantLearners, grid: Grid, replica: Replica, turn: Turn) -> None:
    was_high = _note_cell(agents, grid, replica, turn)
    high = _draw_write(agents, replica, turn) if agents.acting else 1 - was_high
    if high == was_high:
        replica.places[turn.agent, WAS_HIGH] = NO_FLIP
    _write_choice(agents.turns.access, grid, turn, high)


def _follow(agents: Followers, grid: Grid, replica: Replica, turn: Turn) -> None:
    strategies = agents.strategies[replica.number]
    code = _counted_at(agents, grid, replica, turn.y, turn.x)
    sensed = np.uint64(count_bits(code)) if strategies.shape[1] == COUNTS else code
    threshold = strategies[min(turn.agent, np.uint64(len(strategies) - 1)), sensed]
    high = chance(draw(turn.luck, turn.action), threshold)
    state = _write_choice(agents.turns.access, grid, turn, high)
    if agents.written.size:
        written = agents.written[replica.number, turn.action]
        written[0], written[1], written[2] = turn.y, turn.x, state


def _regulate(agents: Regulators, grid: Grid, replica: Replica, turn: Turn) -> None:
    pushes, place = agents.pushes[replica.number], replica.places[turn.agent]
    learner = min(turn.agent, np.uint64(len(pushes) - 1))
    code = _counted_at(agents, grid, replica, turn.y, turn.x)
    place[COUNT] = count_bits(code)
    pushes[learner] += agents.rate * _lack(agents, grid, turn, code)
    place[WROTE_HIGH] = _draw_write(agents, replica, turn)
    _write_choice(agents.turns.access, grid, turn, place[WROTE_HIGH])


@inline
def _lack(agents: Regulators, grid: Grid, turn: Turn, code: Any) -> Any:
    """Return by how many cells a view falls short of the agent's target."""
    target, cells = agents.targets[turn.agent], COUNTS - 1
    if not agents.weights.size:
        return target - count_bits(code)
    lack, width = 0.0, 3 if grid.layout.halo_rows else cells
    for place in range(cells):
        weight = agents.weights[turn.y + place // width, turn.x + place % width]
        lack += weight * (target / cells - (np.int64(code) >> cells - 1 - place & 1))
    return lack


def _look(agents: Directed, grid: Grid, replica: Replica, turn: Turn) -> None:
    site = agents.sites[replica.number, turn.action]
    site[0], site[1] = turn.y, turn.x
    copy_view(grid, turn.y, turn.x, agents.views[replica.number], turn.action)


def _write_as_directed(agents: Directed, grid: Grid, replica: Replica, step: int) -> None:
    writes = agents.writes[replica.number]
    for action in range(len(writes)):
        y, x, state = writes[action, 0], writes[action, 1], writes[action, 2]
        if state != PASS:
            write(agents.turns.access, grid, y, x, state)


def _learn(agents: Learners | VariantLearners, grid: Grid, replica: Replica, epoch: int) -> None:
    probabilities, visits = agents.probabilities[replica.number], agents.visits[replica.number]
    for agent in range(np.uint64(agents.turns.agents if epoch else 0)):
        place, learner = replica.places[agent], min(agent, np.uint64(len(probabilities) - 1))
        after = count_bits(_counted_at(agents, grid, replica, place[Y], place[X]))
        change = reinforcement(agents.targets[agent], place[COUNT], after, place[WAS_HIGH])
        entry = learner, np.uint64(place[COUNT])
        if place[WAS_HIGH] != NO_FLIP:
            probabilities[entry] = reinforced(probabilities[entry], change, agents.rate)
        visits[entry] += 1
    _trace(agents, replica, epoch)


def _revise(agents: Regulators, grid: Grid, replica: Replica, epoch: int) -> None:
    probabilities, effects = agents.probabilities[replica.number], agents.effects[replica.number]
    for agent in range(np.uint64(agents.turns.agents if epoch else 0)):
        place, learner = replica.places[agent], min(agent, np.uint64(len(probabilities) - 1))
        after = count_bits(_counted_at(agents, grid, replica, place[Y], place[X]))
        entry = learner, np.uint64(place[COUNT])
        # The write was drawn by lot, so its covariance with the change is its own effect.
        effect = (place[WROTE_HIGH] - probabilities[entry]) * (after - place[COUNT])
        effects[entry][0] += effect
        effects[entry][1] += effect * effect
        agents.visits[replica.number][entry] += 1
    pushes, sums = agents.pushes[replica.number], agents.sums[replica.number]
    presumed = agents.turns.access.high == agents.turns.access.counted
    for row in range(len(pushes)):
        pushes[row] = min(max(pushes[row], 0.0), 1 + agents.slope * (COUNTS - 1))
        for m in range(COUNTS):
            up = min(max(pushes[row] - agents.slope * m, 0.0), 1.0)
            effect, variance = effects[row, m, 0], effects[row, m, 1]
            raises = effect > 0 if effect * effect > _SURE**2 * variance else presumed
            probabilities[row, m] = up if raises else 1 - up
            sums[row, m] += probabilities[row, m] * (epoch >= agents.tail)
    _trace(agents, replica, epoch)


@inline
def _trace(agents: Learners | VariantLearners | Regulators, replica: Replica, epoch: int) -> None:
    probabilities = agents.probabilities[replica.number]
    time = epoch if agents.every == 1 else epoch // agents.every
    if time * agents.every == epoch:
        traced = agents.trace[replica.number, time]
        copy(pointer_to(traced), pointer_to(probabilities), probabilities.size)


def _probe(agents: Learners, grid: Grid, replica: Replica, epoch: int) -> None:
    _take_turns(agents, grid, replica, epoch, PROBE)


def _undo_and_probe(agents: VariantLearners, grid: Grid, replica: Replica, epoch: int) -> None:
    if agents.undoing and epoch:
        for agent in range(agents.turns.agents - 1, -1, -1):  # Two may have flipped one cell.
            place = replica.places[agent]
            if place[WAS_HIGH] != NO_FLIP:
                write(agents.turns.access, grid, place[Y], place[X], place[WAS_HIGH])
    _take_turns(agents, grid, replica, epoch, PROBE)


def _move_on(agents: Agents, grid: Grid, replica: Replica, step: int) -> None:
    _take_turns(agents, grid, replica, step, MOVE)


def _wait(agents: Followers, grid: Grid, replica: Replica, step: int) -> None:
    pass


_take_turn = inline_by_class(
    {
        Learners: _flip,
        VariantLearners: _flip_or_act,
        Regulators: _regulate,
        Followers: _follow,
        Directed: _look,
    }
)

act = inline_by_class(
    {
        Learners: _probe,
        VariantLearners: _undo_and_probe,
        Regulators: _move_on,
        Followers: _move_on,
        Directed: _write_as_directed,
    }
)
"""What agents do before the world takes a step."""

sense = inline_by_class(
    {
        Learners: _learn,
        VariantLearners: _learn,
        Regulators: _revise,
        Followers: _wait,
        Directed: _move_on,
    }
)
"""What they do once it has taken so many steps, which may be none."""
