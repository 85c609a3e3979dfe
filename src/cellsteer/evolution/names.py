"""The tasks that `score`, `evolve`, the command, sweeps and the laboratory know by name."""

from cellsteer.base.errors import InputError
from cellsteer.base.registry import Registry
from cellsteer.evolution.tasks import (
    Checkerboard,
    Density,
    Parity,
    Plurality,
    Synchronisation,
    Task,
    TaskLike,
)

TASKS = Registry[Task](
    "task",
    {
        "density": Density,
        "synchronisation": Synchronisation,
        "synchronization": Synchronisation,
        "parity": Parity,
        "checkerboard": Checkerboard,
        "plurality": Plurality,
    },
)


def as_task(task: TaskLike) -> Task:
    if isinstance(task, str):
        return TASKS.maker(task, {})()
    if isinstance(task, type):
        raise InputError(f"task={task.__name__} is a class, not a task; write {task.__name__}()")
    if not isinstance(task, Task):
        raise InputError(
            f"task={task!r} is not a task; use {', '.join(map(repr, TASKS.names))}, "
            "or an object with a method endings(starts)"
        )
    return task
