"""What every benchmark shares. A benchmark is a module `bench_*.py` whose `run(scratch)` yields `Result`s."""

import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path


@dataclass(frozen=True)
class Result:
    work: str
    measured: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None
    detail: str = ""

    @property
    def holds(self) -> bool:
        too_high = self.at_most is not None and self.measured > self.at_most
        too_low = self.at_least is not None and self.measured < self.at_least
        return not (too_high or too_low)

    def __str__(self) -> str:
        bounds = (("at most", self.at_most), ("at least", self.at_least))
        budget = ", ".join(f"{words} {bound:g}" for words, bound in bounds if bound is not None)
        verdict = ("ok" if self.holds else "MISSED") if budget else ""
        return f"{self.work:<62}{self.measured:>9.3g} {self.unit:<9}{budget:<15}{verdict:<8}{self.detail}"


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The best wall time of `repeats` calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def clearwell(*arguments: object) -> None:
    main = Path(__file__).parents[2] / "main.py"
    subprocess.run([sys.executable, main, *map(str, arguments)], check=True, capture_output=True)


def in_fresh_process(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def gigabytes(field: str, process: int | str = "self") -> float:
    """A process's memory on Linux: `VmRSS` now, `VmHWM` at its peak."""
    return int(re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{process}/status").read_text())[1]) / 1e6


def report(run: Callable[[Path], Iterable[Result]]) -> bool:
    """Print one benchmark's results as they come; true if all are within budget."""
    holds = True
    with tempfile.TemporaryDirectory() as scratch:
        for result in run(Path(scratch)):
            print(result, flush=True)
            holds &= result.holds
    return holds
