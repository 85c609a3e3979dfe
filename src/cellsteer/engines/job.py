"""The settings that every heavy call shares."""

from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias, get_args

from cellsteer.base.checks import is_on_gpu, one_of, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_THREADS, usable_cores

Boundary: TypeAlias = Literal["periodic", "dead"]
Device: TypeAlias = Literal["cpu", "cuda"]
Progress: TypeAlias = Callable[[float], None]

BOUNDARIES: tuple[Boundary, ...] = get_args(Boundary)

_DEVICES: tuple[Device, ...] = get_args(Device)


class Job(NamedTuple):
    periodic: bool
    threads: int
    progress: Progress | None
    device: Device = "cpu"

    @classmethod
    def checked(
        cls, boundary: Boundary, threads: int | None, device: Device, progress: Progress | None
    ) -> "Job":
        if progress is not None and not callable(progress):
            raise InputError(f"progress={progress!r} is not a function of the fraction done")
        periodic = one_of("boundary", boundary, BOUNDARIES) == "periodic"
        one_of("device", device, _DEVICES)
        return cls(periodic, thread_count(threads), progress, device)

    def holding(self, cells: object) -> "Job":
        """Return the job for some cells: those that are on the GPU stay there."""
        return self._replace(device="cuda") if is_on_gpu(cells) else self

    def within(self, low: float, high: float) -> "Job":
        return self._replace(progress=within(self.progress, low, high))

    def watcher(self, before: int, total: int) -> Callable[[int], None] | None:
        """Return what turns a count of work, after `before`, into a fraction for `progress`."""
        progress = self.progress
        if progress is None:
            return None
        return lambda done: progress((before + done) / total if total else 1.0)


def not_on_gpu(what: str) -> InputError:
    return InputError(f"the GPU engine does not cover {what}; use device='cpu', and NumPy arrays")


def within(progress: Progress | None, low: float, high: float) -> Progress | None:
    """Return the progress of a part that spans from `low` to `high` of the whole."""
    return None if progress is None else lambda done: progress(low * (1 - done) + high * done)


def thread_count(threads: int | None) -> int:
    """Return the threads to use: by default, the cores that this process may use."""
    if threads is not None:
        return whole_number("threads", threads, 1, MAX_THREADS)
    return usable_cores()
