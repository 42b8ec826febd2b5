"""Times whole processes by the clock."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

Command = Sequence[str | Path]
_ENVIRONMENT = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
_ENVIRONMENT.pop("PYTHONDONTWRITEBYTECODE", None)


class Run(NamedTuple):
    seconds: float
    output: str
    megabytes: float


def run(command: Command, cwd: Path, memory: bool = False, statuses: Sequence[int] = (0,), **variables: str) -> Run:
    """Watching memory takes a little of a core, so it is done only when asked for. Any other status is a failure."""
    python = command[0] if os.path.isabs(command[0]) else sys.executable  # its environment is as if activated
    variables["PATH"] = os.path.dirname(python) + os.pathsep + os.environ["PATH"]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started, peak = time.perf_counter(), 0
        process = subprocess.Popen(command, cwd=cwd, env=_ENVIRONMENT | variables, stdout=output, stderr=errors)
        while memory and process.poll() is None:
            peak = max(peak, _resident(process.pid))
            time.sleep(min(0.2, 0.005 + (time.perf_counter() - started) / 100))
        status, seconds = process.wait(), time.perf_counter() - started
        output.seek(0)
        errors.seek(0)
        if status not in statuses:
            raise SystemExit(f"{' '.join(map(str, command))} failed:\n{output.read()[-2000:]}{errors.read()[-2000:]}")
        return Run(seconds, output.read(), peak / 1e6)


def together(commands: list[tuple[Command, Path]], jobs: int) -> float:
    started = time.perf_counter()
    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(lambda each: run(*each), commands))
    return time.perf_counter() - started


def median(repeats: int, *trials: Callable[[], float]) -> list[float]:
    """The trials take turns, so that a slow spell falls on all. A first round, which fills caches, is not counted."""
    rounds = [[trial() for trial in trials] for _ in range(repeats + 1)]
    return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]


def require_equal(got: object, expected: object, grader: str) -> None:
    if got != expected:
        raise SystemExit(f"{grader} gave the wrong marks:\n     got {got}\nexpected {expected}")


def _resident(pid: int) -> int:
    """Of a process and all below it. Shared pages count for each, so this is an upper bound."""
    total = 0
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in [parent, *parent.children(recursive=True)]:
            with suppress(psutil.Error):
                total += process.memory_info().rss
    return total
