"""`python -m tests.benchmarks [NAME ...]` runs the named benchmarks, or all of them."""

import sys
from importlib import import_module
from pathlib import Path

from engine.runtime.process import prepare_process
from tests.benchmarks.measure import report

if __name__ == "__main__":
    prepare_process()
    known = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
    names = sys.argv[1:] or known
    if not set(names) <= set(known):
        sys.exit(f"The benchmarks are: {', '.join(known)}")
    outcomes = [report(import_module(f"tests.benchmarks.bench_{name}").run) for name in names]
    sys.exit(0 if all(outcomes) else 1)
