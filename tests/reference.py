"""The slow, obvious version of the engine: a byte a cell, and Python's own integers.

It shares no code with the package. The random addresses follow docs/randomness.md.
"""

from itertools import count

import numpy as np

REPLICA, ROW, START, OUTCOME, TURN, SITE, PLACE, PROBE, MOVE, WRITE = range(10)
NOISE, REFINEMENT = 16, 17
WAYS = [(-1, 0), (0, 1), (1, 0), (0, -1)]


def draw(origin, index):
    bits = (origin + (index + 1) * 0x9E3779B97F4A7C15) % 2**64
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
    return bits ^ bits >> 31


def stream(key, purpose, step):
    return draw(draw(key, purpose), step)


def replica_key(seed, replica):
    root = int(np.random.SeedSequence(seed).generate_state(1, np.uint64)[0])
    return draw(stream(root, REPLICA, 0), replica)


def site(bits, shape):
    height, width = (1, *shape)[-2:]
    return divmod(bits * height * width >> 64, width)[-len(shape) :]


def chance(bits, probability):
    return bits >> 32 < round(probability * 2**32)


def coins(probabilities, key, purpose, step):
    """Give each cell the binary digit of its probability at the place of its first head."""
    rows = np.atleast_2d(probabilities)
    outcome = np.zeros(rows.shape, np.uint8)
    for y, row in enumerate(rows):
        origin = stream(stream(key, ROW, y), purpose, step)
        for x, probability in enumerate(row):
            threshold, (column, bit) = round(probability * 2**32), divmod(x, 64)
            place = next(p for p in count() if draw(origin, 32 * column + p) >> bit & 1)
            outcome[y, x] = threshold == 2**32 or threshold << place >> 31 & 1
    return outcome.reshape(np.shape(probabilities))


def codes(cells, radius, boundary):
    """Return each cell's neighbourhood, read as a binary number."""
    padded = np.pad(cells, radius, mode="wrap" if boundary == "periodic" else "constant")
    total = np.zeros(cells.shape, int)
    for corner in np.ndindex((2 * radius + 1,) * cells.ndim):
        window = tuple(slice(at, at + side) for at, side in zip(corner, cells.shape, strict=True))
        total = 2 * total + padded[window]
    return total


def neighbours(cells, offsets, boundary):
    """Return the (offsets, *shape) states that each cell sees."""
    reach = np.abs(offsets).max()
    padded = np.pad(cells, reach, mode="wrap" if boundary == "periodic" else "constant")
    corners = [zip(offset + reach, cells.shape, strict=True) for offset in offsets]
    return np.array([padded[tuple(slice(at, at + side) for at, side in each)] for each in corners])


def step(rule, cells, boundary="periodic", key=0, time=0):
    if rule.update == "serial":
        cells, own_key = cells.copy(), stream(key, ROW, 0)
        sites, outcomes = stream(own_key, SITE, time), stream(own_key, OUTCOME, time)
        for update in range(cells.size):
            where = site(draw(sites, update), cells.shape)
            probability = float(rule.table[codes(cells, rule.radius, boundary)[where]])
            cells[where] = chance(draw(outcomes, update), probability)
        return cells
    outputs, turn = rule.table[codes(cells, rule.radius, boundary)], rule.update_probability
    if rule.probabilistic:
        return coins(turn * outputs + (1 - turn) * cells, key, OUTCOME, time)
    if rule.update == "mixed":
        return np.where(coins(np.full(cells.shape, turn), key, TURN, time), outputs, cells)
    return outputs


def step_by(function, offsets, states, rule, cells, boundary, key, time):
    """Step any rule by its own `function(cell, neighbours)`: a state, or the chance of each."""

    def noisy(where):
        output = function(int(cells[where]), [int(each) for each in seen[(slice(None), *where)]])
        chances = np.eye(states)[output] if np.ndim(output) == 0 else np.array(output, float)
        return chances * (1 - rule.noise) + (1 - chances) * (rule.noise / (states - 1)), output

    def state_for(number, chances):
        return sum(number < round(min(total, 1) * 2**32) for total in chances[:0:-1].cumsum())

    seen, after = neighbours(cells, offsets, boundary), cells.copy()
    if rule.update in ("serial", "shuffled"):
        own_key, order, cells = stream(key, ROW, 0), list(np.ndindex(cells.shape)), after
        for update in range(cells.size):
            bits = draw(stream(own_key, SITE, time), update)
            other = update + (bits * (cells.size - update) >> 64)
            order[update], order[other] = order[other], order[update]
            where = site(bits, cells.shape) if rule.update == "serial" else order[update]
            number = draw(stream(own_key, OUTCOME, time), update) >> 32
            cells[where] = state_for(number, noisy(where)[0])
            seen = neighbours(cells, offsets, boundary)
        return cells
    turn = np.full(cells.shape, rule.update_probability)
    if rule.probabilistic and rule.count_table is not None:
        alive = np.reshape([noisy(where)[0][1] for where in np.ndindex(cells.shape)], cells.shape)
        return coins(turn * alive + (1 - turn) * cells, key, OUTCOME, time)
    flips = coins(np.full(cells.shape, rule.noise), key, NOISE, time)
    for where in np.ndindex(cells.shape):
        (chances, output), (y, x) = noisy(where), (0, *where)[-2:]
        if states == 2 and not rule.probabilistic:
            after[where] = (output if np.ndim(output) == 0 else np.argmax(output)) ^ flips[where]
            continue
        first = draw(stream(stream(key, ROW, y), OUTCOME, time), x // 8) >> 8 * (x % 8) & 255
        rest = draw(stream(stream(key, ROW, y), REFINEMENT, time), x) >> 40
        after[where] = state_for(first << 24 | rest, chances)
    return np.where(coins(turn, key, TURN, time), after, cells)


def history(rule, replicas, steps, boundary="periodic", seed=0):
    """Return (steps + 1, replicas, *shape) cells."""
    keys = [replica_key(seed, replica) for replica in range(len(replicas))]
    frames = [replicas]
    for time in range(steps):
        pairs = zip(frames[-1], keys, strict=True)
        frames.append([step(rule, cells, boundary, key, time) for cells, key in pairs])
    return np.array(frames, np.uint8)


def table_1(target, m, after):
    """The paper's table for a cell that was 0, row by row, in units of the rate."""
    rows = [
        (after == m, 0),
        (after > target > m, 0),
        (after < target < m, 0),
        (target > after > m, +2),
        (target == after > m, +1),
        (target > m > after, -2),
        (target == m > after, -1),
        (target == m < after, -1),
        (target < m < after, -2),
        (target == after < m, +1),
        (target < after < m, +2),
    ]
    (change,) = [change for holds, change in rows if holds]
    return change


class Agents:
    """Agents on one replica of a world. `stepper(cells, key, time)` may stand in for its rule."""

    def __init__(self, world, agents, move, key, start=None, stepper=None):
        self.world, self.move, self.key, self.stepper = world, move, key, stepper
        if start is None:
            start = coins(np.full(world.shape, world.density), key, START, 0)
        self.cells = start.copy()
        everywhere = np.ones(world.shape, bool)
        self.actuators = everywhere if world.actuators is None else world.actuators
        self.region = everywhere if world.region is None else world.region
        self.places = [self.landing(draw(stream(key, PLACE, 0), a)) for a in range(agents)]

    def landing(self, bits):
        listed = np.argwhere(self.actuators)
        return tuple(listed[bits * len(listed) >> 64])

    def go(self, agent, bits):
        if self.move == "jump":
            place = self.landing(bits)
        else:
            way = WAYS[bits >> 62] if self.cells.ndim == 2 else [(1,), (-1,)][bits >> 63]
            place = np.add(self.places[agent], way)
            if self.world.boundary == "periodic":
                place = place % self.world.shape
            place = np.clip(place, 0, np.subtract(self.world.shape, 1))
        if self.actuators[tuple(place)]:
            self.places[agent] = tuple(place)
        return self.places[agent]

    def view(self, place, side=None, of=None):
        side = side or (3 if self.cells.ndim == 2 else 9)
        mode = "wrap" if self.world.boundary == "periodic" else "constant"
        padded = np.pad(self.cells if of is None else of, side // 2, mode)
        return padded[tuple(slice(at, at + side) for at in place)]

    def sense(self, place):
        return int((self.view(place) == self.world.counted).sum())

    def write(self, place, high):
        choices = self.world.choices
        if high or len(choices) == 2:
            self.cells[place] = choices[-1] if high else choices[0]

    def step_world(self, time):
        if self.stepper:
            self.cells = self.stepper(self.cells, self.key, time)
        else:
            self.cells = step(self.world.rule, self.cells, self.world.boundary, self.key, time)

    def learn(self, targets, epochs, rate, shared, undo=False, acting=False):
        """Return the trace and the visits."""
        probabilities = np.full((1 if shared else len(targets), 10), 0.5)
        trace, visits = [probabilities.copy()], np.zeros(probabilities.shape, int)
        trials = []
        for epoch in range(epochs):
            for place, _, was_high, flipped in reversed(trials):
                if undo and flipped:
                    self.cells[place] = was_high
            trials = []
            for agent in range(len(targets)):
                place = self.go(agent, draw(stream(self.key, PROBE, epoch), agent))
                was_high = self.cells[place] == self.world.choices[-1]
                m, bits = self.sense(place), draw(stream(self.key, WRITE, epoch), agent)
                wish = chance(bits, probabilities[0 if shared else agent, m])
                high = wish if acting else not was_high
                trials.append((place, m, was_high, high != was_high))
                self.write(place, high)
            self.step_world(epoch)
            for agent, (place, m, was_alive, flipped) in enumerate(trials):
                entry = (0 if shared else agent, m)
                change = table_1(targets[agent], m, self.sense(place)) * (-1 if was_alive else 1)
                if flipped:
                    probabilities[entry] = np.clip(probabilities[entry] + change * rate, 0, 1)
                visits[entry] += 1
            trace.append(probabilities.copy())
        return np.array(trace), visits

    def regulate(self, target, epochs, rate):
        """Return the trace of a shared strategy that learns by feedback, as the manual has it."""
        seers = np.zeros(self.world.shape)
        numbers = 1 + np.arange(seers.size).reshape(seers.shape)
        for place in np.argwhere(self.actuators):
            seen = self.view(place, of=numbers)
            np.add.at(seers.reshape(-1), seen[seen > 0] - 1, 1)
        weights = np.where(self.region & (seers > 0), 1 / np.maximum(seers, 1), 0)
        weights *= 9 * self.actuators.sum() / np.count_nonzero(weights)
        push, effects = 0.5 + 0.2 * 9 * target, [[] for _ in range(10)]

        def strategy():
            for m, seen in enumerate(effects):
                raises = self.world.choices[-1] == self.world.counted
                if abs(sum(seen)) > 4 * np.linalg.norm(seen):
                    raises = sum(seen) > 0
                up = np.clip(push - 0.2 * m, 0, 1)
                yield up if raises else 1 - up

        trace = [list(strategy())]
        for time in range(epochs):
            trials = []
            for agent in range(len(self.places)):
                place = self.go(agent, draw(stream(self.key, MOVE, time), agent))
                m, marks = self.sense(place), self.view(place) == self.world.counted
                push += rate * (self.view(place, of=weights) * (target - marks)).sum()
                high = chance(draw(stream(self.key, WRITE, time), agent), trace[-1][m])
                self.write(place, high)
                trials.append((place, m, high))
            self.step_world(time)
            for place, m, high in trials:
                effects[m].append((high - trace[-1][m]) * (self.sense(place) - m))
            push = np.clip(push, 0, 2.8)
            trace.append(list(strategy()))
        return np.array(trace)

    def steer(self, strategies, writes, steps):
        """Return the frames, given a strategy for each agent."""
        frames = [self.cells.copy()]
        for time in range(steps):
            for write in range(writes):
                agent = (time * writes + write) % len(self.places)
                place = self.go(agent, draw(stream(self.key, MOVE, time), write))
                bits = draw(stream(self.key, WRITE, time), write)
                marks = self.view(place).ravel() == self.world.counted
                code = int("".join(map(str, marks.astype(int))), 2)
                sensed = code if len(strategies[agent]) == 512 else code.bit_count()
                self.write(place, chance(bits, strategies[agent][sensed]))
            self.step_world(time)
            frames.append(self.cells.copy())
        return np.array(frames)
