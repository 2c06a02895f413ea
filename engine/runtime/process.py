"""Prepares each of the program's processes before anything else runs, above all once it is installed."""

import getpass
import io
import os
import sys
from pathlib import Path

_THREAD_SWITCH_SECONDS = 0.0002  # a judgement; the benchmarks of the window and of sources measure the waits


def prepare_process() -> None:
    # Before NumPy loads. Our matrices are small, and on a busy PC threads that wait for each other take twice the time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # started with no console, and libraries print without looking
            stream = Path(os.devnull).open("w")  # noqa: SIM115
            setattr(sys, name, stream)
        if isinstance(stream, io.TextIOWrapper):  # redirected, Windows would use a code page that lacks most signs
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if getattr(sys, "frozen", False):
        _set_numba_cache()


def switch_threads_often() -> None:
    """Have Python hand its lock on sooner than after its usual 5 ms.

    Painting a frame or checking a tag lets go of the lock hundreds of times, and waits that long for it each time that
    another thread is computing.
    """
    sys.setswitchinterval(_THREAD_SWITCH_SECONDS)


def own_program() -> list[str]:
    """Return the words of a command line that start this program."""
    script = Path(__file__).parents[2] / "main.py"
    return [sys.executable] if getattr(sys, "frozen", False) else [sys.executable, str(script)]


def login_name() -> str:
    """Return the name of the user who runs this process."""
    try:
        return getpass.getuser()
    except (ImportError, KeyError, OSError):  # a scheduler left it out of the environment, and no password file has it
        import psutil

        return psutil.Process().username()


def _set_numba_cache() -> None:
    """Give each executable its own numba cache, since numba discards what another compiled."""
    from platformdirs import user_cache_path

    folder = user_cache_path("Clearwell", appauthor=False) / Path(sys.executable).stem
    os.environ["NUMBA_CACHE_DIR"] = str(folder)
