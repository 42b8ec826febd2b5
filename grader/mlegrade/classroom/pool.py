"""Runs tasks in several processes. One that dies costs the task that it held, and is replaced."""

import multiprocessing
import os
import sys
import threading
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, cast

from ..errors import MlegradeError
from .job import Done, Task, Working

_START_METHOD = "fork" if hasattr(os, "fork") else "spawn"


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else min(os.cpu_count() or 1, 60)


def run(working: Working, tasks: Iterator[Task], jobs: int) -> Generator[tuple[Task, Done], None, None]:
    """Results as they come. Each job holds one task at a time, so memory does not grow with the class."""
    context: Any = multiprocessing.get_context(_START_METHOD)
    processes: dict[Connection, BaseProcess] = {}
    held: dict[Connection, Task] = {}

    def give(task: Task | None, pipe: Connection | None = None) -> None:
        if pipe is None:
            pipe, theirs = cast(tuple[Connection, Connection], context.Pipe())
            with theirs:
                process = context.Process(target=_serve, args=(working, theirs))
                process.start()
            processes[pipe] = process
            if len(processes) == jobs == cores():
                _give_each_a_core(processes.values())
        if task:
            held[pipe] = task
        with suppress(ConnectionError):  # its death is seen when its answer is due
            pipe.send(task)

    try:
        for _, first in zip(range(jobs), tasks, strict=False):
            give(first)
        while held:
            pipe = cast(Connection, wait(list(held))[0])
            try:
                answer = pipe.recv()
            except (EOFError, OSError):
                processes[pipe].join()
                answer = f"The process that was grading it died (exit code {processes[pipe].exitcode})."
            task = held.pop(pipe)
            if isinstance(answer, Done):
                give(next(tasks, None), pipe)
                yield task, answer
            elif isinstance(answer, MlegradeError):
                raise answer
            elif task.failure:
                raise MlegradeError(f"grading cannot go on. {answer}")
            else:
                pipe.close()
                processes.pop(pipe).join()
                give(task._replace(failure=answer))
    finally:
        for pipe, process in processes.items():
            if pipe in held:
                process.kill()  # its workers end when their connection to it closes
        for pipe, process in processes.items():
            with suppress(OSError), pipe:
                pipe.send(None)
            process.join()


def _give_each_a_core(processes: Iterable[BaseProcess]) -> None:
    """A job and its workers, which inherit this, take turns. On one core they hand over faster."""
    if sys.platform == "linux":
        for process, core in zip(processes, os.sched_getaffinity(0), strict=False):
            with suppress(OSError):
                os.sched_setaffinity(cast(int, process.pid), {core})


def _serve(working: Working, pipe: Connection) -> None:
    threading.Thread(target=_follow_parent, daemon=True).start()
    with suppress(KeyboardInterrupt, EOFError, ConnectionError):
        try:
            with working() as work:
                while task := pipe.recv():
                    pipe.send(work(task))
        except MlegradeError as error:
            pipe.send(error)
        except Exception as error:
            pipe.send(f"The grader failed with {type(error).__name__}: {error}")


def _follow_parent() -> None:
    """A run that is killed cannot end its jobs, so they end themselves."""
    cast(BaseProcess, multiprocessing.parent_process()).join()
    os._exit(1)
