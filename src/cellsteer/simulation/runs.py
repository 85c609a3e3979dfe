"""Run a rule: random starts, final cells and whole histories."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Protocol, TypeAlias, TypeGuard, cast

import numpy as np
from numpy.typing import ArrayLike

from cellsteer.base.checks import Cells, Floats, cells_anywhere, real_numbers, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_REPLICAS, MAX_SIDE, MAX_STATES, MAX_STEPS, require_cells
from cellsteer.base.streams import (
    REPLICA,
    Keys,
    RngLike,
    origins,
    replica_keys,
    resolve_seed,
    thresholds,
)
from cellsteer.engines.backends import allocator, backend
from cellsteer.engines.job import Boundary, Device, Job, Progress
from cellsteer.engines.record import NO_RECORD, Record
from cellsteer.rules import Rule, RuleLike, Schedule, as_rule, as_rule_or_schedule
from cellsteer.rules.schedules import first_rule

ShapeLike: TypeAlias = int | Sequence[int]

_ROUNDING = 1e-6
_NO_KEYS = np.empty(0, np.uint64)


class PatternLike(Protocol):
    """What brings a rule, cells and a surface of its own, as `cellsteer.Pattern` does."""

    def arguments(
        self, steps: int, run: Callable[..., Cells], progress: Progress | None, only_last: bool
    ) -> tuple[Rule, Cells, int, Boundary, Progress | None]: ...


def random_cells(
    shape: ShapeLike,
    density: ArrayLike | None = None,
    *,
    shares: ArrayLike | None = None,
    replicas: int | None = None,
    rng: RngLike = None,
    threads: int | None = None,
    device: Device = "cpu",
) -> Cells:
    """Return independent random cells: alive with probability `density`, or with `shares`.

    Parameters
    ----------
    shape : int or (int, int)
        A ring's size, or a lattice's height and width.
    density : float or sequence of floats, default 0.5
        A sequence gives a replica for each.
    shares : array, shape (states,) or (replicas, states), optional
        In place of `density`, the probability of each state. They sum to 1.
    replicas : int, optional
        How many independent copies, along a new first axis.
    rng : int or numpy.random.Generator, optional
        The seed. By default a fresh one.
    threads : int, optional
        By default, all the cores that this process may use. It never changes a result.
    device : {"cpu", "cuda"}, default "cpu"
        Where to compute. It never changes a result.

    Returns
    -------
    uint8 array, shape `shape` or (replicas, *shape)

    Examples
    --------
    >>> import cellsteer as cs
    >>> cells = cs.random_cells((100, 200), density=0.25, replicas=8, rng=0)
    >>> cells.shape, float(cells.mean().round(2))
    ((8, 100, 200), 0.25)
    """
    sides = checked_shape(shape)
    at_least = _at_least(density, shares)
    if replicas is not None:
        replicas = whole_number("replicas", replicas, 1, MAX_REPLICAS)
    leading = at_least.shape[:-1] if replicas is None else (replicas,)
    if at_least.shape[:-1] not in ((), leading) or at_least.size == 0:
        name, one = ("density", "number") if shares is None else ("shares", "list")
        given = at_least.shape[:-1] if shares is None else np.shape(shares)
        raise InputError(f"{name} has shape {given}; give one {one}, or one for each replica")
    count, job = math.prod(leading), Job.checked("periodic", threads, device, None)
    require_cells(count, sides)
    limits = np.full(
        (count, at_least.shape[-1]), thresholds(at_least).reshape(-1, at_least.shape[-1])
    )
    keys = replica_keys(resolve_seed(rng), count)
    cells = backend(job.device).random_cells(sides, limits, keys, job.threads)
    return cells.reshape(*leading, *sides)


def starting_shares(rule: Rule, density: Any, shares: ArrayLike | None) -> Floats:
    """Return each state's share of a rule's random start. States left off the list have none."""
    if shares is None:
        if density is not None:
            raise InputError(
                f"density does not say which of the {rule.states} states of {rule.name} to start "
                "with; give the share of each from state 0 on, as in shares=[0.6, 0.3, 0.1]"
            )
        return np.full(rule.states, 1 / rule.states)
    given = real_numbers("shares", shares, 0, 1)
    if given.ndim != 1 or given.size > rule.states:
        raise InputError(f"shares={shares} is not one number for each of {rule.states} states")
    given = np.pad(given, (0, rule.states - given.size))
    _at_least(density, given)
    return given


def _at_least(density: ArrayLike | None, shares: ArrayLike | None) -> Floats:
    """Return the chances of state 1 or above, 2 or above, and so on, along a last axis."""
    if shares is None:
        return real_numbers("density", 0.5 if density is None else density, 0, 1)[..., None]
    if density is not None:
        raise InputError("give either density or shares; with two states, shares[1] is the density")
    chances = real_numbers("shares", shares, 0, 1)
    if not (chances.ndim and 2 <= chances.shape[-1] <= MAX_STATES):
        raise InputError(
            f"shares has shape {chances.shape}; give one for each of 2 to {MAX_STATES} states"
        )
    if (np.abs((sums := chances.sum(axis=-1)) - 1) > _ROUNDING).any():
        worst = np.ravel(sums)[np.abs(sums - 1).argmax()]
        raise InputError(
            f"shares sum to {worst:.9g}; give the probability of each state, with a sum of 1"
        )
    at_least: Floats = chances[..., :0:-1].cumsum(axis=-1)[..., ::-1]
    # Where the lower states have no share, rounding must not leave them a chance.
    return np.where(chances.cumsum(axis=-1)[..., :-1] == 0, 1.0, at_least.clip(max=1))


def run(
    rule: RuleLike | Schedule | PatternLike,
    cells: ArrayLike | None = None,
    steps: int | None = None,
    *,
    boundary: Boundary | None = None,
    rng: RngLike = None,
    threads: int | None = None,
    device: Device = "cpu",
    progress: Progress | None = None,
) -> Cells:
    """Return `cells` after `steps` steps of `rule`.

    Parameters
    ----------
    rule : Rule, Schedule, str or Pattern
        A rule, rules in turn, or the text of either. A pattern brings its own cells and boundary,
        so give it only `steps`.
    cells : array of states, shape (..., size) or (..., height, width)
        A ring or a lattice, as the rule demands. Axes before those are replicas: independent
        copies. The array is never changed.
    steps : int
        How many times the whole lattice is updated.
    boundary : {"periodic", "dead"}, default "periodic"
        Whether each edge joins the opposite one, or every cell outside is 0 for ever.
    rng : int or numpy.random.Generator, optional
        The seed. By default a fresh one.
    threads : int, optional
        By default, all the cores that this process may use. It never changes a result.
    device : {"cpu", "cuda"}, default "cpu"
        Where to compute. It never changes a result.
    progress : callable, optional
        Called now and then with the fraction done.

    Returns
    -------
    uint8 array, of the shape of `cells`

    Examples
    --------
    >>> import cellsteer as cs
    >>> blinker = [[0, 0, 0], [1, 1, 1], [0, 0, 0]]
    >>> print(cs.run("life", blinker, steps=1, boundary="dead"))
    [[0 1 0]
     [0 1 0]
     [0 1 0]]
    """
    rule, cells, steps, job = run_arguments(
        rule, cells, steps, boundary, threads, device, progress, only_last=True
    )
    return run_recorded(rule, cells, steps, rng, job)[0]


def history(
    rule: RuleLike | Schedule | PatternLike,
    cells: ArrayLike | None = None,
    steps: int | None = None,
    *,
    every: int = 1,
    boundary: Boundary | None = None,
    rng: RngLike = None,
    threads: int | None = None,
    device: Device = "cpu",
    progress: Progress | None = None,
) -> Cells:
    """Return the cells at steps 0, `every`, 2 * `every`, ... up to `steps`, along a new first axis.

    Parameters
    ----------
    rule : Rule, Schedule, str or Pattern
        A rule, rules in turn, or the text of either. A pattern brings its own cells and boundary,
        so give it only `steps`.
    cells : array of states, shape (..., size) or (..., height, width)
        A ring or a lattice, as the rule demands. Axes before those are replicas: independent
        copies. The array is never changed.
    steps : int
        How many times the whole lattice is updated.
    every : int, default 1
        The steps from one record to the next. The first is the start.
    boundary : {"periodic", "dead"}, default "periodic"
        Whether each edge joins the opposite one, or every cell outside is 0 for ever.
    rng : int or numpy.random.Generator, optional
        The seed. By default a fresh one.
    threads : int, optional
        By default, all the cores that this process may use. It never changes a result.
    device : {"cpu", "cuda"}, default "cpu"
        Where to compute. It never changes a result.
    progress : callable, optional
        Called now and then with the fraction done.

    Returns
    -------
    uint8 array, shape (steps // every + 1, *cells.shape)

    Examples
    --------
    >>> import cellsteer as cs
    >>> print(cs.history("W90", [0, 0, 1, 0, 0], steps=2))
    [[0 0 1 0 0]
     [0 1 0 1 0]
     [1 0 0 0 1]]
    """
    rule, cells, steps, job = run_arguments(rule, cells, steps, boundary, threads, device, progress)
    final, record = run_recorded(rule, cells, steps, rng, job, every=every, frames=True)
    return record.frames_of(final)


def stepped(
    rule: Rule,
    cells: Cells,
    steps: int,
    boundary: Boundary = "periodic",
    threads: int | None = 1,
    device: Device = "cpu",
) -> Cells:
    """Do as `run` does, with a deterministic rule, for cells that the package made itself."""
    job = Job.checked(boundary, threads, device, None)
    return run_recorded(rule, np.ascontiguousarray(cells, np.uint8), steps, None, job)[0]


def compile_rule(rule: RuleLike) -> None:
    """Give a rule a circuit of its own now, which otherwise happens once it has run for a while.

    Only the speed changes. Serial and probabilistic rules use no such circuit.

    Parameters
    ----------
    rule : Rule or str

    Examples
    --------
    >>> import cellsteer as cs
    >>> cs.compile_rule("life")
    """
    backend("cpu").compile_rule(as_rule(rule))


def run_arguments(
    rule: RuleLike | Schedule | PatternLike,
    cells: Any,
    steps: int | None,
    boundary: Boundary | None,
    threads: int | None,
    device: Device,
    progress: Progress | None,
    only_last: bool = False,
) -> tuple[Rule | Schedule, Cells, int, Job]:
    """Return a call's rule, cells, steps and job. A pattern brings all but the steps."""
    job = Job.checked("periodic" if boundary is None else boundary, threads, device, progress)
    if not _is_pattern(rule):
        if cells is None or steps is None or _is_pattern(cells):
            raise InputError(
                "give a rule, cells and steps, or a pattern and steps, as in "
                "run(pattern, steps=100); pattern.with_rule(rule) changes its rule"
            )
        rule = as_rule_or_schedule(cast(RuleLike, rule))
        cells = cells_anywhere("cells", cells, first_rule(rule).states)
        if cells.ndim > rule.dimensions and cells.shape[-1] == 1:
            raise InputError(
                f"cells has shape {cells.shape}, whose last axis may be a channel or a width of "
                "one cell; drop a channel with cells[..., 0], and run replicas that narrow singly"
            )
        return rule, cells, steps, job
    if boundary is not None or (cells is not None and steps is not None):
        raise InputError(
            "a pattern brings its own cells and boundary; leave them out, or choose a lattice "
            "with run(pattern.rule, pattern.centred(shape), steps)"
        )
    steps = whole_number("steps", cells if steps is None else steps, 0, MAX_STEPS)
    run_leg = partial(run, threads=threads, device=device)
    rule, cells, left, boundary, progress = rule.arguments(steps, run_leg, job.progress, only_last)
    return rule, cells, left, Job.checked(boundary, threads, device, progress)


def _is_pattern(value: object) -> TypeGuard[PatternLike]:
    """`isinstance` with a protocol would take as long as a small step."""
    return hasattr(value, "arguments")


def run_recorded(
    rule: Rule | Schedule,
    start: Cells,
    steps: int,
    rng: RngLike,
    job: Job,
    *,
    first: int = 0,
    every: int = 1,
    density: bool = False,
    frames: bool = False,
) -> tuple[Cells, Record]:
    """Check a run's arguments, and return its final cells and its record."""
    steps = whole_number("steps", steps, 0, MAX_STEPS)
    if start.ndim < rule.dimensions:
        wanted = "(size,)" if rule.dimensions == 1 else "(height, width)"
        raise InputError(
            f"cells has shape {start.shape}, but {rule.name} is a {rule.dimensions}-dimensional "
            f"rule; give cells of shape {wanted}, after any replica axes"
        )
    shape = checked_shape(start.shape[-rule.dimensions :])
    replicas = start.reshape(-1, *shape)
    require_cells(len(replicas), shape)
    record = NO_RECORD
    if density or frames:
        every = whole_number("every", every, 1, MAX_STEPS)
        record = Record.allocate(
            len(replicas),
            shape,
            steps,
            every,
            density=density,
            frames=frames,
            empty=allocator(start),
            states=rule.states,
            first=first,
        )
    seed = resolve_seed(rng) if rule.random or rng is not None else 0
    keys = replica_keys(seed, len(replicas)) if rule.random else _NO_KEYS
    job = job.holding(start)
    if isinstance(rule, Schedule):
        final = _run_in_turn(rule, replicas, steps, keys, record, job)
    else:
        final = backend(job.device).run(rule, replicas, steps, keys, record, job)
    return final.reshape(start.shape), record


def _run_in_turn(
    schedule: Schedule, cells: Cells, steps: int, keys: Keys, record: Record, job: Job
) -> Cells:
    """Run each span, and let it fill its own part of the record."""
    done, total = 0, max(steps, 1)
    for index, (rule, count) in enumerate(schedule.spans(steps) or [(first_rule(schedule), 0)]):
        times = slice(-(-done // record.every), (done + count) // record.every + 1)
        populations = record.populations[:, times, : rule.states - 1]
        part = record._replace(
            first=-done % record.every,
            populations=np.zeros(populations.shape, np.int64),
            frames=record.frames[times],
        )
        # Each span counts its steps from 0, so under one key they would repeat each other's draws.
        own_keys = origins(keys, REPLICA, index) if index else keys
        own_job = job.within(done / total, (done + count or total) / total)
        cells = backend(job.device).run(rule, cells, count, own_keys, part, own_job)
        populations[:] = part.populations
        done += count
    return cells


def checked_shape(shape: ShapeLike) -> tuple[int, ...]:
    """Return a ring's (size,) or a lattice's (height, width)."""
    listed = shape.tolist() if isinstance(shape, np.ndarray) else shape
    sides = tuple(listed) if isinstance(listed, tuple | list) else (listed,)
    if len(sides) not in (1, 2):
        raise InputError(
            f"shape={shape!r} has {len(sides)} axes; give a ring's size or (height, width), "
            "and ask for more of them with replicas="
        )
    return tuple([whole_number("shape", side, 1, MAX_SIDE) for side in sides])
