"""Runs each side of a comparison in a process of its own, so that memory and caches are its own."""

import multiprocessing
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.inputs import Inputs
from sepsis_warehouse.common.errors import SepsisError

REPEATS = 3
MAX_REPEATED_SECONDS = 60


@dataclass(frozen=True)
class Measurement:
    wall_seconds: float
    cpu_seconds: float
    peak_gigabytes: float
    result: Any = None

    def __str__(self) -> str:
        return f"{self.wall_seconds:8.3f} s wall{self.cpu_seconds:8.2f} s CPU{self.peak_gigabytes:6.2f} GB"


Side = Callable[[Inputs], Measurement]


@dataclass(frozen=True)
class Job:
    """The last of the `sides` is the baseline. `compare` is given each one's result, in that order.

    It raises if they differ, and otherwise says what agreed.
    """

    sides: Mapping[str, Side]
    compare: Callable[..., str]
    prepare: Callable[[Inputs], None] | None = None


def _get_peak_gigabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def measure_command(*arguments: object) -> Measurement:
    """Run `sepsis` with these arguments, start-up included."""
    command = [Path(sys.executable).with_name("sepsis"), *map(str, arguments)]
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        if status:
            output.seek(0)
            raise SepsisError(f"sepsis {arguments[0]} failed:\n{output.read().decode()}")
    return Measurement(wall, usage.ru_utime + usage.ru_stime, _get_peak_gigabytes(usage))


def create_python_side(set_up: Callable[[Inputs], Callable[[], Any]], calls: int = 1) -> Side:
    """A side whose untimed `set_up` returns the work to time. Several `calls` give the time of one."""
    return partial(run_in_subprocess, _measure, set_up, calls)


def _measure(set_up: Callable[[Inputs], Callable[[], Any]], calls: int, inputs: Inputs) -> Measurement:
    work = set_up(inputs)
    wall, cpu = time.perf_counter(), time.process_time()
    for _ in range(calls):
        result = work()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = _get_peak_gigabytes(resource.getrusage(resource.RUSAGE_SELF))
    # Work that returns a function leaves the digest of its result until the clock has stopped.
    return Measurement(wall / calls, cpu / calls, peak, result() if callable(result) else result)


def run_in_subprocess(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def attach_result(measured: Measurement, read: Callable[..., Any], *arguments: Any) -> Measurement:
    """A child's peak memory counts its parent's, so whatever is large is read in another process."""
    return replace(measured, result=run_in_subprocess(read, *arguments))


def measure_interleaved(sides: Mapping[str, Side], inputs: Inputs) -> dict[str, Measurement]:
    """Each side's median. Taking turns spreads any drift in the machine's speed over all of them."""
    runs = {name: [side(inputs)] for name, side in sides.items()}
    for _ in range(REPEATS - 1):
        for name, side in sides.items():
            if runs[name][0].wall_seconds < MAX_REPEATED_SECONDS:
                runs[name].append(side(inputs))
    return {name: sorted(own, key=lambda run: run.wall_seconds)[len(own) // 2] for name, own in runs.items()}
