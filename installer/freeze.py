"""Freeze the program, and fail unless the result passes its self-test. Run with the pinned requirements."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from installer.project import HERE, ROOT, build_folder, frozen_folder

# Only these, so that the program cannot lean on the Python, libraries or settings that built it.
_INHERITED = ("DISPLAY", "XAUTHORITY", "SYSTEMROOT", "USERPROFILE", "LOCALAPPDATA", "APPDATA", "TEMP", "TMP")


def freeze() -> None:
    folders = ["--workpath", build_folder(sys.platform) / "work", "--distpath", frozen_folder(sys.platform).parent]
    command = [sys.executable, "-m", "PyInstaller", "--noconfirm", *folders, HERE / "clearwell.spec"]
    subprocess.run(list(map(str, command)), check=True, cwd=ROOT)


def self_test(program: Path, *, console: bool = True) -> None:
    with TemporaryDirectory(ignore_cleanup_errors=True) as home:
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        environment.update(CLEARWELL_HOME=home, HOME=home)
        if sys.platform == "linux" and "DISPLAY" not in environment:
            environment["QT_QPA_PLATFORM"] = "offscreen"
        # Piping its output would give it the standard streams that a double click does not.
        flags = 0 if console else subprocess.DETACHED_PROCESS  # type: ignore[attr-defined]
        if subprocess.run([program, "selftest"], env=environment, cwd=home, creationflags=flags).returncode:
            log = Path(home) / "clearwell.log"
            sys.exit(f"{program.name} failed its self-test.\n{log.read_text('utf-8') if log.exists() else ''}")
    print(f"{program.name} passed its self-test.")


if __name__ == "__main__":
    freeze()
    if sys.platform == "win32":
        self_test(frozen_folder(sys.platform) / "clearwell.exe")
        self_test(frozen_folder(sys.platform) / "clearwellw.exe", console=False)
    else:
        self_test(frozen_folder(sys.platform) / "clearwell")
