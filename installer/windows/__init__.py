"""The Windows setup program."""

import subprocess
from pathlib import Path

from installer.project import PACKAGES, VERSION, build_folder, frozen_folder

ICON_FILE = build_folder("win32") / "clearwell.ico"


def package(*, quick: bool, target: str = "x86-unicode") -> Path:
    """Pack the frozen folder into a setup program.

    `target` is that of the setup program alone. NSIS for Windows has no 64-bit one, and 64-bit Wine runs no other.
    """
    PACKAGES.mkdir(exist_ok=True)
    out = PACKAGES / f"clearwell-{VERSION}-setup.exe"
    settings = {
        "VERSION": VERSION,
        "FROZEN": frozen_folder("win32"),
        "ICON": ICON_FILE,
        "OUT": out,
        "TARGET": target,
        "COMPRESSOR": "zlib" if quick else "lzma",
    }
    defines = [f"-D{name}={value}" for name, value in settings.items()]
    script = Path(__file__).with_name("clearwell.nsi")
    subprocess.run(["makensis", "-V2", "-WX", "-INPUTCHARSET", "UTF8", *defines, script], check=True)
    return out
