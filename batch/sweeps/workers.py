"""Run jobs here, in local processes or on a Dask cluster, with only a few in hand at a time."""

import os
import pickle
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from functools import partial
from multiprocessing import Pipe
from typing import Any, NamedTuple, Protocol, Self, TypeVar

import loky

from ...agents.errors import InputError, PursuitWarning
from ...agents.support.digest import source_digest
from ...model.jit.linking import announce, listener


class Job(Protocol):
    """A run of a sweep, or a match of a comparison. It and its outcome must pickle."""

    @property
    def release(self) -> str:
        """The digest of the package that made it."""
        ...

    def run(self) -> Any: ...


J = TypeVar("J", bound=Job)
Results = Generator[tuple[J, Any]]
Worker = Callable[[Job], Future[Any]]
"""Starts a job in a place where one can run: a process, or a thread of a cluster."""


class Failure(NamedTuple):
    """An error as text, since not every exception survives the journey back from a worker."""

    reason: str

    @classmethod
    def of(cls, error: BaseException) -> Self:
        return cls(" ".join(f"{type(error).__name__}: {error}".split()))


def run_job(job: Job) -> Any:
    """The job's outcome, or a `Failure`."""
    try:
        if job.release != source_digest():
            raise InputError(
                "The worker has another release of sarsa-pursuit, so it may play otherwise."
            )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", PursuitWarning)  # the caller says these once
            return job.run()
    except KeyboardInterrupt:
        raise
    except SystemExit as error:  # which would end a Dask worker
        return Failure(f"An extension called sys.exit({error.code!r}).")
    except BaseException as error:
        return Failure.of(error)


def check_workers(workers: object) -> None:
    if workers is not None and (not isinstance(workers, int) or workers < 1):
        raise InputError(f"expected a whole number from 1, not {workers!r}.", about="workers")


def process_count(most: int, workers: int | None) -> int:
    return min(most, workers or loky.cpu_count())


def run_jobs(
    jobs: Iterable[J], most: int, workers: int | None, scheduler: str | None, users_code: bool
) -> Results[J]:
    """Each job with its outcome or its failure, as they finish. At most `most` run at once.

    Users' code always gets a process of its own. Here it could end the sweep, and unpickling
    a class where it was defined would cut its methods off from their module's globals.
    """
    if scheduler is not None:
        return _on_cluster(iter(jobs), min(most, workers or most), scheduler)
    count = process_count(most, workers)
    return _in_processes(iter(jobs), count) if users_code or count > 1 else _here(jobs)


def _here(jobs: Iterable[J]) -> Results[J]:
    for job in jobs:
        yield job, run_job(job)


class _Process(Executor):
    """One worker, in a fresh interpreter. If it dies, only its own job fails."""

    def __init__(self, line: Any) -> None:
        self._line = line
        self._start()

    def _start(self) -> None:
        self._pool = loky.ProcessPoolExecutor(1, initializer=_start_worker, initargs=[self._line])

    def submit(self, fn: Any, /, *args: Any, **kwargs: Any) -> Future[Any]:
        try:
            return self._pool.submit(fn, *args, **kwargs)
        except BrokenExecutor:
            self._start()
            return self._pool.submit(fn, *args, **kwargs)

    def stop(self) -> None:
        self._pool.shutdown(kill_workers=True)


def _start_worker(line: Any) -> None:
    """Leave Ctrl-C and the output to the parent, and do not outlive it if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdout = sys.stderr  # standard output is for the result, whatever an extension may print
    listener.set(line.send)

    def watch() -> None:
        try:
            line.recv()  # the parent never sends, so this ends only when its end is closed
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _in_processes(jobs: Iterator[J], count: int) -> Results[J]:
    ours, theirs = Pipe()  # the workers tell what they compile, so that it is said once
    processes = [_Process(theirs) for _ in range(count)]

    def workers() -> list[Worker]:
        while ours.poll():
            announce(ours.recv())
        return [partial(process.submit, run_job) for process in processes]

    try:
        yield from _keep_busy(jobs, workers)
    finally:
        for process in processes:
            process.stop()


def _on_cluster(jobs: Iterator[J], most: int, address: str) -> Results[J]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('this needs an extra: pip install ".[dask]"', about="scheduler") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach {address}. {error}", about="scheduler") from None
    worker, was_empty = partial(_submit_pickled, client.get_executor(pure=False)), False

    def workers() -> list[Worker]:
        """Two for each thread that the cluster now has, so that none waits for its next job."""
        nonlocal was_empty
        if client.status != "running":
            return []  # the jobs are about to be cancelled
        threads = sum(client.nthreads().values())  # pyright: ignore
        if not (threads or was_empty):
            since = time.strftime("%H:%M:%S")
            note = f"At {since}, {address} has no workers. Waiting for one to join."
            warnings.warn(note, PursuitWarning, stacklevel=2)
        was_empty = not threads
        return [worker] * min(most, max(1, 2 * threads))

    with client:
        workers()
        try:
            client.wait_for_workers(1, timeout=60)
        except TimeoutError:
            raise InputError(
                f"{address} has had no workers for a minute.", about="scheduler"
            ) from None
        yield from _keep_busy(jobs, workers)


def _submit_pickled(executor: Executor, job: Job) -> Future[Any]:
    """Dask's scheduler unpickles each task, so it gets bytes and need not have this package."""

    # A local function travels whole, and not by its name. It must mention nothing of ours.
    def unpickle_and_run(task: bytes) -> Any:
        try:
            run = pickle.loads(task)
        except ImportError as error:
            raise ImportError(f"A worker needs sarsa-pursuit installed. {error}") from None
        return run()

    return executor.submit(unpickle_and_run, pickle.dumps(partial(run_job, job)))


def _keep_busy(jobs: Iterator[J], workers: Callable[[], list[Worker]]) -> Results[J]:
    """Keep one job running in each worker. They are asked for each second, as more may join."""
    running: dict[Future[Any], tuple[J, Worker]] = {}
    known, due = 0, 0.0

    def feed(worker: Worker) -> None:
        if job := next(jobs, None):
            running[worker(job)] = job, worker

    while running or not due:
        if time.monotonic() > due:
            for worker in workers()[known:]:
                feed(worker)
                known += 1
            due = time.monotonic() + 1
        done = wait(running, timeout=1, return_when=FIRST_COMPLETED).done
        for future in done:
            job, worker = running.pop(future)
            if future.cancelled():
                raise ConnectionError("The scheduler has gone")
            feed(worker)  # before the result is saved, so that the worker is not kept waiting
            error = future.exception()  # the worker's own, such as that it has died
            yield job, future.result() if error is None else Failure.of(error)
