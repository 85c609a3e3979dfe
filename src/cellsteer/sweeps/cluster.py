"""Workers on a Dask cluster. Batches and reports go over the network, so no disk is shared."""

import pickle
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from cellsteer.base.errors import InputError
from cellsteer.base.extras import require_extra
from cellsteer.sweeps.batches import Batch, BatchResult
from cellsteer.sweeps.changes import REVISION
from cellsteer.sweeps.experiments import Experiment
from cellsteer.sweeps.fingerprints import is_local
from cellsteer.sweeps.workers import CrashError, Workers

_SECONDS_TO_CONNECT = 10
_LOST = "the Dask scheduler was lost or dropped the work; repeat the sweep to resume it"


@contextmanager
def on_cluster(scheduler: Any, experiment: Experiment) -> Iterator[Workers]:
    """`scheduler` is an address, or a `Client`, which is left open."""
    distributed = require_extra("distributed", "cluster")
    with ExitStack() as stack:
        client = scheduler
        if not isinstance(scheduler, distributed.Client):
            client = stack.enter_context(_connect(distributed, scheduler))
        executor, task = client.get_executor(pure=False), _task()
        try:
            answers = client.run(task, _pickled(experiment, experiment), on_error="ignore")
        except (OSError, RuntimeError) as error:
            raise InputError(_LOST) from error
        for address, answer in answers.items():
            _require_loaded(answer, f"the worker {address}")

        def require_connection() -> None:
            if client.status != "running":
                raise InputError(_LOST)

        def submit(batch: Batch) -> Future[BatchResult]:
            require_connection()
            future: Future[BatchResult] = executor.submit(task, _pickled(batch, experiment), True)
            return future

        def collect(future: Future[BatchResult]) -> BatchResult:
            try:
                report = future.result()
            except distributed.KilledWorker as error:
                raise CrashError("each worker that tried this run died") from error
            except CancelledError as error:
                raise InputError(_LOST) from error
            _require_loaded(report, "a worker")  # It may have joined since the check of them all.
            return report

        def size() -> int:
            require_connection()
            try:
                return max(1, sum(client.nthreads().values()))
            except OSError as error:
                raise InputError(_LOST) from error

        try:
            yield Workers(submit, collect, size, local_threads=1)
        finally:
            if client.status == "running":
                with suppress(OSError):
                    executor.shutdown(wait=False)


def _connect(distributed: Any, address: Any) -> Any:
    try:
        return distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:
        raise InputError(
            f"cannot reach the Dask scheduler {address!r} ({error}); "
            "give the address that it printed, as tcp://HOST:PORT"
        ) from error


def _pickled(work: Batch | Experiment, experiment: Experiment) -> bytes:
    """Send the user's code along, unless it is installed: workers cannot import a local file."""
    cloudpickle = require_extra("cloudpickle", "cluster")
    with ExitStack() as stack:
        for name in {*experiment.modules} - cloudpickle.list_registry_pickle_by_value():
            module = sys.modules.get(name)
            ours = name.partition(".")[0] == "cellsteer"
            if module and not ours and is_local(name, getattr(module, "__file__", None)):
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            return bytes(cloudpickle.dumps(work))
        except (TypeError, pickle.PicklingError) as error:
            raise InputError(
                f"your code cannot be sent to the workers ({error}); make what it needs inside it"
            ) from error


def _task() -> Callable[..., Any]:
    """Return what workers call. It is sent whole, so that Dask can unpack it without cellsteer."""
    revision = REVISION

    def run_batch(pickled: bytes, run: bool = False) -> object:
        try:
            from cellsteer.sweeps import changes

            if revision != changes.REVISION:
                return "its cellsteer is another release, whose results differ"
            work = pickle.loads(pickled)
        except (ImportError, AttributeError) as error:
            return str(error)
        return work.run() if run else None

    return run_batch


def _require_loaded(answer: object, worker: str) -> None:
    if isinstance(answer, str):
        raise InputError(
            f"{worker} cannot load the experiment ({answer}); install the same cellsteer and other "
            "packages on every worker, or send a file with Client.upload_file"
        )
