"""The kernel with agents. In a replica's block one thread acts, and all step the world.

`turns` holds the agents, their actions in a step, whether they walk, their strategies and the
entries of each. `span` holds the first step, the last, and the record's stride, number of times
and tail.
"""

from typing import Any

from cupyx import jit
from numpy import int64, uint64

from cellsteer.base.streams import MOVE, PLACE, PROBE, WRITE, draw, stream
from cellsteer.engines.agents import COUNT, COUNTS, SLOTS, WAS_HIGH, X, Y
from cellsteer.engines.cuda.strips import (
    HEIGHT,
    STRIPS,
    count_bits,
    next_strip,
    share_rule,
    wrapped,
)
from cellsteer.engines.cuda.variants import variant
from cellsteer.engines.logic import chance, random_site, reinforced, reinforcement, walked

AGENTS, ACTIONS, WALKING, STRATEGIES, ENTRIES = range(5)
FIRST, LAST, EVERY, TIMES, TAIL = range(5)


def enter(cells: Any, now: Any, packed: Any, items: Any) -> None:
    for item in range(int64(jit.threadIdx.x), items, int64(jit.blockDim.x)):
        cells[now + item] = packed[int64(jit.blockIdx.x) * items + item]
    jit.syncthreads()


def leave(cells: Any, now: Any, packed: Any, items: Any) -> None:
    for item in range(int64(jit.threadIdx.x), items, int64(jit.blockDim.x)):
        packed[int64(jit.blockIdx.x) * items + item] = cells[now + item]


def step_world(
    data: Any,
    turn: Any,
    cells: Any,
    now: Any,
    spare: Any,
    shape: Any,
    key: Any,
    step: Any,
    span: Any,
    populations: Any,
    totals: Any,
) -> None:
    """Wait for the agents, write the next state at `spare`, and record it if it is due."""
    jit.syncthreads()
    total = uint64(0)
    for item in range(int64(jit.threadIdx.x), shape[HEIGHT] * shape[STRIPS], int64(jit.blockDim.x)):
        cells[spare + item] = next_strip(data, turn, cells, now, shape, item, key, step)
        total += count_bits(cells[spare + item])
    if (step + 1) % span[EVERY] == 0:
        jit.atomic_add(
            populations, int64(jit.blockIdx.x) * span[TIMES] + (step + 1) // span[EVERY], total
        )
    if step + 1 >= span[TAIL]:
        jit.atomic_add(totals, int64(jit.blockIdx.x), total)
    jit.syncthreads()


def scatter(places: Any, turns: Any, height: Any, width: Any, key: Any) -> None:
    for agent in range(turns[AGENTS]):
        place = (int64(jit.blockIdx.x) * turns[AGENTS] + agent) * SLOTS
        y, x = random_site(height, width, draw(stream(key, PLACE, 0), agent))
        places[place + Y], places[place + X] = int64(y), int64(x)


def move(places: Any, place: Any, turns: Any, height: Any, width: Any, bits: Any) -> Any:
    row, column = random_site(height, width, bits)
    y, x = int64(row), int64(column)
    if turns[WALKING]:
        y, x = walked(places[place + Y], places[place + X], height, width, variant.periodic, bits)
    places[place + Y], places[place + X] = y, x
    return y, x


def view_at(cells: Any, now: Any, shape: Any, spots: Any, y: Any, x: Any) -> Any:
    """Return the code of the nine cells around (y, x). `spots` has each column's strip and bit."""
    code = uint64(0)
    for down in jit.range(-1, 2, unroll=True):
        row = wrapped(y + down, shape[HEIGHT])
        for across in jit.range(-1, 2, unroll=True):
            column = wrapped(x + across, int64(spots.size))
            exists = variant.periodic or (row == y + down and column == x + across)
            lane = cells[now + row * shape[STRIPS] + (spots[column] >> 6)]
            code = code << 1 | lane >> (spots[column] & 63) & uint64(exists)
    return code


def write(cells: Any, now: Any, shape: Any, spots: Any, y: Any, x: Any, alive: Any) -> None:
    item, bit = now + y * shape[STRIPS] + (spots[x] >> 6), spots[x] & 63
    cells[item] = cells[item] & ~(uint64(1) << bit) | uint64(alive) << bit


def run_world(
    packed: Any,
    scratch: Any,
    shape: Any,
    spots: Any,
    rule: Any,
    turn: Any,
    keys: Any,
    turns: Any,
    span: Any,
    places: Any,
    populations: Any,
    totals: Any,
    strategies: Any,
    targets: Any,
    rate: Any,
    visits: Any,
    trace: Any,
) -> None:
    """Learners' `strategies` are probabilities. Followers' are thresholds, with the rest unused."""
    data = jit.shared_memory(uint64, variant.digits * variant.items)
    share_rule(data, rule)
    replica, items = int64(jit.blockIdx.x), shape[HEIGHT] * shape[STRIPS]
    if variant.shared_items:
        cells = jit.shared_memory(uint64, variant.shared_items)
        now = int64(0)
    else:
        cells = scratch
        now = 2 * replica * items
    spare, key, height, width = now + items, keys[replica], shape[HEIGHT], int64(spots.size)
    entries = turns[STRATEGIES] * turns[ENTRIES]
    purpose = uint64(MOVE)
    if variant.learning:
        purpose = uint64(PROBE)
    enter(cells, now, packed, items)
    if jit.threadIdx.x == 0 and span[FIRST] == 0:
        scatter(places, turns, height, width, key)
    for step in range(span[FIRST], span[LAST]):
        if jit.threadIdx.x == 0 and turns[ACTIONS] > 0:
            moves = stream(key, purpose, step)
            writes = stream(key, WRITE, step)
            agent = step % turns[AGENTS] * turns[ACTIONS] % turns[AGENTS]
            for action in range(turns[ACTIONS]):
                place = (replica * turns[AGENTS] + agent) * SLOTS
                y, x = move(places, place, turns, height, width, draw(moves, action))
                view = view_at(cells, now, shape, spots, y, x)
                if variant.learning:
                    places[place + COUNT] = int64(count_bits(view))
                    places[place + WAS_HIGH] = int64(view >> 4 & 1)
                    write(cells, now, shape, spots, y, x, view >> 4 & 1 ^ 1)
                else:
                    sensed = int64(count_bits(view) if turns[ENTRIES] == COUNTS else view)
                    threshold = strategies[strategy_of(turns, agent) + sensed]
                    write(cells, now, shape, spots, y, x, chance(draw(writes, action), threshold))
                agent = agent + 1 if agent + 1 < turns[AGENTS] else 0
        step_world(data, turn, cells, now, spare, shape, key, step, span, populations, totals)
        now, spare = spare, now
        if variant.learning:  # noqa: SIM102 - Only a plain test is settled when compiling.
            if jit.threadIdx.x == 0:
                for agent in range(turns[AGENTS]):
                    place = (replica * turns[AGENTS] + agent) * SLOTS
                    view = view_at(cells, now, shape, spots, places[place + Y], places[place + X])
                    m, after = places[place + COUNT], int64(count_bits(view))
                    change = reinforcement(targets[agent], m, after, places[place + WAS_HIGH])
                    entry = strategy_of(turns, agent) + m
                    strategies[entry] = reinforced(strategies[entry], change, rate)
                    visits[entry] += 1
                if (step + 1) % span[EVERY] == 0:
                    time = replica * span[TIMES] + (step + 1) // span[EVERY]
                    for entry in range(entries):
                        trace[time * entries + entry] = strategies[replica * entries + entry]
    leave(cells, now, packed, items)


def strategy_of(turns: Any, agent: Any) -> Any:
    """Return where an agent's strategy starts."""
    own = min(agent, turns[STRATEGIES] - 1)
    return (int64(jit.blockIdx.x) * turns[STRATEGIES] + own) * turns[ENTRIES]
