"""Build the package for this system: `uv run --no-project python -m installer`."""

import argparse
import subprocess
import sys

from installer import debian, windows
from installer.project import HERE, ROOT, build_folder

_PYTHON = "3.11"


def main() -> None:
    parser = argparse.ArgumentParser(prog="installer", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="compress lightly, for a trial")
    parser.add_argument("--frozen-under-wine", action="store_true", help="only pack what wine/build.sh has frozen")
    options = parser.parse_args()
    if options.frozen_under_wine:
        package = windows.package(quick=options.quick, target="amd64-unicode")
    else:
        _freeze()
        package = (windows if sys.platform == "win32" else debian).package(quick=options.quick)
    print(f"Built {package}: {package.stat().st_size / 1e6:.0f} MB")


def _freeze() -> None:
    environment = build_folder(sys.platform) / "environment"
    python = environment / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    for command in (
        ["uv", "venv", "--allow-existing", "--no-project", "--python", _PYTHON, str(environment)],
        ["uv", "pip", "sync", "--python", str(python), str(HERE / "requirements.txt")],
        [str(python), "-m", "installer.freeze"],
    ):
        subprocess.run(command, check=True, cwd=ROOT)


main()
