"""Starts the window or the command line."""

import multiprocessing
import sys
from pathlib import Path


def main() -> int:
    multiprocessing.freeze_support()
    arguments = sys.argv[1:]
    if _names_a_command(arguments):
        from engine.cli.app import run

        return run(arguments)
    from gui.app import run_window

    return run_window(Path(arguments[0]) if arguments else None)


def _names_a_command(arguments: list[str]) -> bool:
    if len(arguments) != 1:
        return bool(arguments)
    return not (arguments[0].lower().endswith(".clearwell") or Path(arguments[0]).is_file())


if __name__ == "__main__":
    sys.exit(main())
