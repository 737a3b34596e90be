"""Run jobs here, in local processes or on a Dask cluster, with only a few in hand at a time."""

import os
import signal
import threading
import time
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from typing import Any

import loky

from ...agents.errors import InputError
from .job import Job, Outcome, run_job

Results = Generator[tuple[Job, Outcome | BaseException]]


def run_jobs(jobs: Iterable[Job], most: int, workers: int | None, scheduler: str | None) -> Results:
    """Each job with its outcome or its error, as they finish. At most `most` run at once."""
    if scheduler is not None:
        return _on_cluster(iter(jobs), min(most, workers or most), scheduler)
    count = min(most, workers or loky.cpu_count())
    return _here(jobs) if count <= 1 else _in_processes(iter(jobs), count)


def _here(jobs: Iterable[Job]) -> Results:
    for job in jobs:
        try:
            outcome = run_job(job)
        except Exception as error:
            outcome = error
        yield job, outcome


class _Process(Executor):
    """One worker, in a fresh interpreter. If it dies, only its own job fails."""

    def __init__(self) -> None:
        self._start()

    def _start(self) -> None:
        self._pool = loky.ProcessPoolExecutor(1, initializer=_follow, initargs=(os.getpid(),))

    def submit(self, fn: Any, /, *args: Any, **kwargs: Any) -> Future[Any]:
        try:
            return self._pool.submit(fn, *args, **kwargs)
        except BrokenExecutor:
            self._start()
            return self._pool.submit(fn, *args, **kwargs)

    def stop(self) -> None:
        self._pool.shutdown(kill_workers=True)


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.getppid() == parent:  # on Windows a launcher may stand between the two
        threading.Thread(target=watch, daemon=True).start()


def _in_processes(jobs: Iterator[Job], count: int) -> Results:
    processes = [_Process() for _ in range(count)]
    try:
        yield from _in_lanes(jobs, list(processes))
    finally:
        for process in processes:
            process.stop()


def _on_cluster(jobs: Iterator[Job], most: int, address: str) -> Results:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('scheduler: this needs an extra: pip install ".[dask]"') from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"scheduler: cannot reach {address}. {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=60)
        except TimeoutError:
            raise InputError(f"scheduler: {address} has had no workers for a minute.") from None
        threads = sum(client.nthreads().values())  # pyright: ignore
        yield from _in_lanes(jobs, [client.get_executor(pure=False)] * min(most, 2 * threads))


def _in_lanes(jobs: Iterator[Job], lanes: list[Executor]) -> Results:
    """Keep one job running in each lane."""
    running: dict[Future[Outcome], tuple[Job, Executor]] = {}

    def feed(lane: Executor) -> None:
        if job := next(jobs, None):
            running[lane.submit(run_job, job)] = job, lane

    for lane in lanes:
        feed(lane)
    while running:
        for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
            job, lane = running.pop(future)
            if future.cancelled():
                raise ConnectionError("The scheduler has gone")
            feed(lane)  # before the result is saved, so that the worker is not kept waiting
            yield job, future.exception() or future.result()
