"""Kernels that learn and steer. In a replica's block one thread acts, and all step the world.

`crew` holds the agents, their actions in a step, whether they walk, and how many strategies they
have. `course` holds the first step, the last, and the record's stride, number of times and tail.
"""

from typing import Any

from cupyx import jit
from numpy import int64, uint64

from cellsteer.engines.crews import COUNTS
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
from cellsteer.streams import MOVE, PLACE, PROBE, WRITE, draw, stream

AGENTS, ACTIONS, WALKING, STRATEGIES = range(4)
FIRST, LAST, EVERY, TIMES, TAIL = range(5)
Y, X, COUNT, WAS_ALIVE, SLOTS = range(5)  # What is kept for each agent.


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
    course: Any,
    populations: Any,
    totals: Any,
) -> None:
    """Wait for the agents, write the next state at `spare`, and record it if it is due."""
    jit.syncthreads()
    total = uint64(0)
    for item in range(int64(jit.threadIdx.x), shape[HEIGHT] * shape[STRIPS], int64(jit.blockDim.x)):
        cells[spare + item] = next_strip(data, turn, cells, now, shape, item, key, step)
        total += count_bits(cells[spare + item])
    if (step + 1) % course[EVERY] == 0:
        jit.atomic_add(
            populations, int64(jit.blockIdx.x) * course[TIMES] + (step + 1) // course[EVERY], total
        )
    if step + 1 >= course[TAIL]:
        jit.atomic_add(totals, int64(jit.blockIdx.x), total)
    jit.syncthreads()


def scatter(places: Any, crew: Any, height: Any, width: Any, key: Any) -> None:
    for agent in range(crew[AGENTS]):
        place = (int64(jit.blockIdx.x) * crew[AGENTS] + agent) * SLOTS
        y, x = random_site(height, width, draw(stream(key, PLACE, 0), agent))
        places[place + Y], places[place + X] = int64(y), int64(x)


def move(places: Any, place: Any, crew: Any, height: Any, width: Any, bits: Any) -> Any:
    row, column = random_site(height, width, bits)
    y, x = int64(row), int64(column)
    if crew[WALKING]:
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


def steer(
    packed: Any,
    scratch: Any,
    shape: Any,
    spots: Any,
    rule: Any,
    turn: Any,
    keys: Any,
    crew: Any,
    course: Any,
    places: Any,
    populations: Any,
    totals: Any,
    strategies: Any,
    entries: Any,
) -> None:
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
    enter(cells, now, packed, items)
    for step in range(course[FIRST], course[LAST]):
        if jit.threadIdx.x == 0 and crew[ACTIONS] > 0:
            if step == 0:
                scatter(places, crew, height, width, key)
            moves, writes = stream(key, MOVE, step), stream(key, WRITE, step)
            agent = step % crew[AGENTS] * crew[ACTIONS] % crew[AGENTS]
            for action in range(crew[ACTIONS]):
                place = (replica * crew[AGENTS] + agent) * SLOTS
                y, x = move(places, place, crew, height, width, draw(moves, action))
                view = view_at(cells, now, shape, spots, y, x)
                strategy = replica * crew[STRATEGIES] + min(agent, crew[STRATEGIES] - 1)
                sensed = int64(count_bits(view) if entries == COUNTS else view)
                alive = chance(draw(writes, action), strategies[strategy * entries + sensed])
                write(cells, now, shape, spots, y, x, alive)
                agent = agent + 1 if agent + 1 < crew[AGENTS] else 0
        step_world(data, turn, cells, now, spare, shape, key, step, course, populations, totals)
        now, spare = spare, now
    leave(cells, now, packed, items)


def learn(
    packed: Any,
    scratch: Any,
    shape: Any,
    spots: Any,
    rule: Any,
    turn: Any,
    keys: Any,
    crew: Any,
    course: Any,
    places: Any,
    populations: Any,
    totals: Any,
    targets: Any,
    rate: Any,
    probabilities: Any,
    visits: Any,
    trace: Any,
) -> None:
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
    entries = crew[STRATEGIES] * COUNTS
    enter(cells, now, packed, items)
    for epoch in range(course[FIRST], course[LAST]):
        if jit.threadIdx.x == 0:
            if epoch == 0:
                scatter(places, crew, height, width, key)
            for agent in range(crew[AGENTS]):
                place = (replica * crew[AGENTS] + agent) * SLOTS
                y, x = move(
                    places, place, crew, height, width, draw(stream(key, PROBE, epoch), agent)
                )
                view = view_at(cells, now, shape, spots, y, x)
                places[place + COUNT], places[place + WAS_ALIVE] = (
                    int64(count_bits(view)),
                    int64(view >> 4 & 1),
                )
                write(cells, now, shape, spots, y, x, view >> 4 & 1 ^ 1)
        step_world(data, turn, cells, now, spare, shape, key, epoch, course, populations, totals)
        now, spare = spare, now
        if jit.threadIdx.x == 0:
            for agent in range(crew[AGENTS]):
                place = (replica * crew[AGENTS] + agent) * SLOTS
                m = places[place + COUNT]
                after = int64(
                    count_bits(
                        view_at(cells, now, shape, spots, places[place + Y], places[place + X])
                    )
                )
                change = reinforcement(targets[agent], m, after, places[place + WAS_ALIVE])
                entry = replica * entries + min(agent, crew[STRATEGIES] - 1) * COUNTS + m
                probabilities[entry] = reinforced(probabilities[entry], change, rate)
                visits[entry] += 1
            if (epoch + 1) % course[EVERY] == 0:
                time = replica * course[TIMES] + (epoch + 1) // course[EVERY]
                for entry in range(entries):
                    trace[time * entries + entry] = probabilities[replica * entries + entry]
    leave(cells, now, packed, items)
