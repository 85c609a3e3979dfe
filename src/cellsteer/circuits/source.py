"""Print a circuit as one Python function over words."""

import linecache
from collections.abc import Callable, Mapping
from typing import Any

from cellsteer.circuits.gates import Circuit, Op

# A target supplies the functions that are called here, in whatever way is fastest on it.
_SPELLINGS: dict[Op, str] = {
    "zero": "w0 ^ w0",
    "not": "~{0}",
    "and": "{0} & {1}",
    "or": "{0} | {1}",
    "xor": "{0} ^ {1}",
    "select": "select({all})",
    "majority": "majority({all})",
    "entry": "data[{slot}]",
    "functions": "functions_of_{n}({all})",
    "pick": "pick({0}, data, {slot})",
    "product": "product({0}, data, {slot})",
}


def python_function(name: str, circuit: Circuit, gates: Mapping[str, Any]) -> Callable[..., Any]:
    """Return `name(data, w0, w1, ...)`, which calls `gates` and returns the circuit's outputs."""
    arguments = ", ".join(f"w{wire}" for wire in range(circuit.inputs))
    lines = [f"def {name}(data, {arguments}):\n"]
    for wire in circuit.used_wires():
        op, wires, slot = circuit.gates[wire]
        operands = [f"w{operand}" for operand in wires]
        value = _SPELLINGS[op].format(*operands, all=", ".join(operands), n=len(wires), slot=slot)
        lines.append(f"    w{wire} = {value}\n")
    lines.append(f"    return {', '.join(f'w{wire}' for wire in circuit.outputs)}\n")
    # `cupyx.jit` reads a function's source through `inspect`, which looks in this cache first.
    source, file = "".join(lines), f"<circuit {hash(circuit)}>"
    linecache.cache[file] = (len(source), None, lines, file)
    namespace: dict[str, Any] = {"__name__": __name__, **gates}
    exec(compile(source, file, "exec"), namespace)
    function: Callable[..., Any] = namespace[name]
    return function
