"""A user's arrays, in any of the usual layouts, become a checked process."""

from __future__ import annotations

import math
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from cellsteer.base.checks import Floats, Mask, first_wrong, numeric
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_VALUE, require_memory
from cellsteer.planning.accuracy import ROUNDING
from cellsteer.planning.mdp.process import Matrix, Process, expected, name_pair, scaled_rows

AxisOrder: TypeAlias = Literal["state_first", "action_first"]

_SLACK = 1e-6  # In the sum of a row: enough for probabilities in single precision.
_BYTES_A_ROW = 48  # With the solver's working copies.
_BYTES_A_CONVERTED_ENTRY = 40
_SMALLER = "use fewer states, or give the transitions as SciPy sparse matrices"


def checked_process(
    transitions: Any, rewards: Any, terminals: ArrayLike, layout: AxisOrder | None
) -> Process:
    """Check a user's arrays. Rows of forbidden actions and of terminals need not sum to 1."""
    matrix, reading = _matrix("transitions", _numbers("transitions", transitions), layout)
    states, least = matrix.shape[1], matrix.data.min(initial=1)
    if not least >= 0:
        raise _improbable(matrix)
    process = Process(matrix, _rewards(rewards, matrix, layout))
    unused = (process.rewards == -np.inf) | checked_terminals(terminals, states)[:, None]
    sums = expected(matrix, np.ones(states))
    sums[unused.ravel()] = 1
    excess = max(sums.max() - 1, 1 - sums.min())
    if excess > _SLACK:
        row = np.argmax(np.abs(sums - 1) > _SLACK)
        raise InputError(
            f"{reading}the probabilities of {name_pair(matrix, row)} sum to {sums[row]:.9g}; make "
            "them sum to 1, give the action a reward of -inf, or list the state in terminals"
        )
    if excess > ROUNDING or least == 0:
        process = process._replace(transitions=scaled_rows(matrix, 1 / sums))
    return process.ending_at(unused)


def _numbers(name: str, values: Any) -> Any:
    """Return an array, a sparse matrix, or a list of matrices, whose size fits the memory."""
    if isinstance(values, np.ndarray) and values.dtype == object and values.ndim == 1:
        values = list(values)
    listed = isinstance(values, list | tuple) and any(getattr(m, "ndim", 0) == 2 for m in values)
    if listed:
        parts = [_array(f"{name}[{index}]", part) for index, part in enumerate(values)]
    else:
        parts = [_array(name, values)]
    dense = [part for part in parts if not sparse.issparse(part)]
    # A broadcast view, or the shape of a sparse matrix, may stand for any size.
    rows = sum(math.prod(part.shape[:-1]) for part in parts)
    require_memory(_BYTES_A_ROW * rows + sum(part.nbytes for part in dense), name, _SMALLER)
    require_memory(_BYTES_A_CONVERTED_ENTRY * sum(map(np.count_nonzero, dense)), name, _SMALLER)
    return parts if listed else parts[0]


def _array(name: str, values: Any) -> Any:
    is_sparse: bool = sparse.issparse(values)
    if is_sparse:
        numeric(name, np.empty(0, values.dtype))
        return values
    return numeric(name, values)


def _matrix(name: str, values: Any, layout: AxisOrder | None) -> tuple[Matrix, str]:
    """Return the rows in the order s * A + a, and a remark if their order was inferred."""
    reading = ""
    if isinstance(values, list):
        layout = layout or "action_first"
        matrix = _stacked(name, values, layout)
    else:
        shape = values.shape
        if len(shape) == 3 and layout is None:
            layout = _layout_of(name, values)
            if layout == "action_first":
                reading = f"{name} has shape {shape}, read as (A, S, S), and "
        if 0 in shape or not (
            (len(shape) == 2 and shape[0] % shape[1] == 0)
            or (len(shape) == 3 and shape[layout == "action_first"] == shape[2])
        ):
            raise InputError(
                f"{name} has shape {shape}; for S states and A actions give (S, A, S) or "
                "(S * A, S) with the state first, or (A, S, S) or a list of A matrices of shape "
                "(S, S) with the action first"
            )
        flat = values.reshape(-1, shape[2]) if len(shape) == 3 else values
        matrix = sparse.csr_array(flat, dtype=np.float64)
    if layout == "action_first":
        matrix = matrix[np.arange(matrix.shape[0]).reshape(-1, matrix.shape[1]).T.ravel()]
    return matrix, reading


def _layout_of(name: str, array: Any) -> AxisOrder:
    first, second, states = array.shape
    if first == second == states:
        swapped = array.transpose((1, 0, 2))
        if (array != swapped).sum() > (array != array).sum():  # NaN has a message of its own.
            raise InputError(
                f"{name} has shape {array.shape}, which may be (S, A, S) as in QuantEcon or "
                "(A, S, S) as in pymdptoolbox, and the two readings differ; say which with "
                "layout='state_first' or layout='action_first'"
            )
    return "action_first" if first != second == states else "state_first"


def _stacked(name: str, matrices: list[Any], layout: AxisOrder) -> Matrix:
    if layout == "action_first":
        shape = (max(matrices[0].shape, default=0),) * 2
        fix = "give every action a square matrix, with a row for each state"
    else:
        shape = (max(matrices[0].shape[:1], default=0), len(matrices))
        fix = "with layout='state_first', give every state a matrix of shape (A, S)"
    for index, matrix in enumerate(matrices):
        if matrix.shape != shape or 0 in shape:
            raise InputError(f"{name}[{index}] has shape {matrix.shape}; {fix}")
    blocks = [sparse.csr_array(matrix, dtype=np.float64) for matrix in matrices]
    return sparse.csr_array(sparse.vstack(blocks))


def _improbable(matrix: Matrix) -> InputError:
    entry = np.argmin(matrix.data >= 0)
    pair = name_pair(matrix, np.searchsorted(matrix.indptr, entry, side="right") - 1)
    return InputError(
        f"{pair} leads to state {matrix.indices[entry]} with probability "
        f"{matrix.data[entry]}; use a number from 0 to 1"
    )


def _rewards(rewards: Any, matrix: Matrix, layout: AxisOrder | None) -> Floats:
    states, actions = matrix.shape[1], matrix.shape[0] // matrix.shape[1]
    if rewards is None:
        raise InputError(f"rewards is missing; give an array of shape {(states, actions)}")
    array = _numbers("rewards", rewards)
    if isinstance(array, list) or array.ndim == 3 or array.shape == matrix.shape != (1, 1):
        array = _expected_rewards(_matrix("rewards", array, layout)[0], matrix)
    elif not isinstance(array, np.ndarray) and array.shape in ((states,), (states, actions)):
        array = array.toarray()
    array = array.astype(np.float64, copy=False)
    if array.shape not in ((states,), (states, actions)):
        raise InputError(
            f"rewards has shape {array.shape}, and transitions has {states} states and "
            f"{actions} actions; give rewards the shape {(states, actions)} or {(states,)}"
        )
    allowed = array != -np.inf
    if (wrong := allowed & ~((array >= -MAX_VALUE) & (array <= MAX_VALUE))).any():
        raise InputError(
            f"{first_wrong('rewards', array, wrong)} is out of range; use a number from "
            f"{-MAX_VALUE} to {MAX_VALUE}, or -inf to forbid an action"
        )
    if not allowed.all() and not (able := allowed.reshape(states, -1).any(axis=1)).all():
        raise InputError(
            f"every action of state {np.argmin(able)} is forbidden; give one a finite reward"
        )
    return np.broadcast_to(array.reshape(states, -1), (states, actions))


def _expected_rewards(rewards: Matrix, transitions: Matrix) -> Floats:
    """Average a reward for each transition over the next states."""
    if rewards.shape != transitions.shape:
        sizes = [f"{s} states and {r // s} actions" for r, s in (rewards.shape, transitions.shape)]
        raise InputError(f"rewards has {sizes[0]}, and transitions has {sizes[1]}; make them agree")
    possible = sparse.coo_array(transitions)
    possible.eliminate_zeros()
    count, rows, chances = transitions.shape[0], possible.row, possible.data
    earned = chances * rewards[rows, possible.col] if len(rows) else chances
    sums = np.bincount(rows, chances, count)
    means: Floats = np.bincount(rows, earned, count) / np.where(sums > 0, sums, 1)
    return means.reshape(transitions.shape[1], -1)


def checked_terminals(terminals: ArrayLike, states: int) -> Mask:
    array = numeric("terminals", terminals)
    if array.dtype == np.bool_ and array.shape == (states,):
        return array
    if array.dtype == np.bool_ or array.ndim > 1:
        raise InputError(
            f"terminals has shape {array.shape}; give a list of states, or {states} Booleans"
        )
    if (wrong := ~((array >= 0) & (array < states) & (array == np.floor(array)))).any():
        raise InputError(
            f"{first_wrong('terminals', array, wrong)} is not a state; use 0 to {states - 1}"
        )
    return np.bincount(array.astype(np.intp).ravel(), minlength=states) > 0
