"""Circuits as data, and a builder that never makes the same gate twice."""

from typing import Literal, NamedTuple, TypeAlias

Wire: TypeAlias = int
Op: TypeAlias = Literal[
    "input", "zero", "not", "and", "or", "xor", "select", "majority",
    "entry", "functions", "pick", "product",
]  # fmt: skip


class Gate(NamedTuple):
    """One operation on words. Gate k of a circuit drives wire k.

    Four operations serve a rule that is passed as data: `entry` is item `slot` of the data,
    `functions` holds every function of its one or two operands, and `pick` takes the one of them
    that item `slot` names. `product` is a function of its one operand, as a multiply-add.
    """

    op: Op
    operands: tuple[Wire, ...] = ()
    slot: int = 0


class Circuit(NamedTuple):
    """Gates in an order that can be run, of which the first `inputs` are the arguments."""

    inputs: int
    gates: tuple[Gate, ...]
    outputs: tuple[Wire, ...]

    def used_wires(self) -> list[Wire]:
        """Return, in order, the wires after the inputs that an output depends on."""
        used = set(self.outputs)
        for wire in reversed(range(len(self.gates))):
            if wire in used:
                used.update(self.gates[wire].operands)
        return sorted(wire for wire in used if wire >= self.inputs)

    def cost(self) -> int:
        """Count the gates of two inputs. Processors fold a negation into the next one."""
        costs = {"not": 0, "select": 3, "majority": 3}
        return sum(costs.get(self.gates[wire].op, 1) for wire in self.used_wires())


class Builder:
    """Collects the gates of one circuit."""

    def __init__(self, inputs: int) -> None:
        self._wires: dict[Gate, Wire] = {}
        self.inputs = [self.gate("input", slot=slot) for slot in range(inputs)]

    @property
    def zero(self) -> Wire:
        return self.gate("zero")

    @property
    def one(self) -> Wire:
        return self.gate("not", self.zero)

    def gate(self, op: Op, *operands: Wire, slot: int = 0) -> Wire:
        return self._wires.setdefault(Gate(op, operands, slot), len(self._wires))

    def negate(self, wire: Wire) -> Wire:
        return self.zero if wire == self.one else self.gate("not", wire)

    def differ(self, a: Wire, b: Wire) -> Wire:
        if b in (self.zero, self.one):
            return a if b == self.zero else self.negate(a)
        return self.gate("xor", a, b)

    def select(self, condition: Wire, if_set: Wire, if_clear: Wire) -> Wire:
        if if_clear == self.zero:
            return self.gate("and", condition, if_set)
        if if_set == self.zero:
            return self.gate("and", self.negate(condition), if_clear)
        if if_set == self.one:
            return self.gate("or", condition, if_clear)
        if if_clear == self.one:
            return self.gate("or", self.negate(condition), if_set)
        return self.gate("select", condition, if_set, if_clear)

    def add(self, *bits: Wire) -> tuple[list[Wire], list[Wire]]:
        """Return the ones bit and the twos bit of a sum of up to three bits, if it has them."""
        if len(bits) < 2:
            return list(bits), []
        odd = self.gate("xor", *bits[:2])
        if len(bits) == 2:
            return [odd], [self.gate("and", *bits)]
        return [self.gate("xor", odd, bits[2])], [self.gate("majority", *bits)]

    def finish(self, *outputs: Wire) -> Circuit:
        return Circuit(len(self.inputs), tuple(self._wires), outputs)
