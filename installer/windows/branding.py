"""The icon and the version information of the Windows programs."""

from pathlib import Path

from PIL import Image
from PyInstaller.utils.win32 import versioninfo
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from installer.project import DESCRIPTION, ICON, VERSION
from installer.windows import ICON_FILE

_LARGEST = 256
_ENGLISH, _UNICODE = 0x0409, 1200


def write_icon() -> Path:
    picture = QImage(_LARGEST, _LARGEST, QImage.Format.Format_RGBA8888)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        QSvgRenderer(str(ICON)).render(painter)
    Image.frombytes("RGBA", (_LARGEST, _LARGEST), bytes(picture.constBits())).save(ICON_FILE)
    return ICON_FILE


def version_information() -> versioninfo.VSVersionInfo:
    numbers = (*map(int, VERSION.split(".")), 0)
    facts = {
        "ProductName": "Clearwell",
        "FileDescription": "Clearwell",  # the name in the task bar and in "Open with"
        "Comments": DESCRIPTION,
        "ProductVersion": VERSION,
        "FileVersion": VERSION,
        "LegalCopyright": "MIT licence",
    }
    strings = [versioninfo.StringStruct(name, value) for name, value in facts.items()]
    return versioninfo.VSVersionInfo(
        versioninfo.FixedFileInfo(numbers, numbers),
        [
            versioninfo.StringFileInfo([versioninfo.StringTable(f"{_ENGLISH:04X}{_UNICODE:04X}", strings)]),
            versioninfo.VarFileInfo([versioninfo.VarStruct("Translation", [_ENGLISH, _UNICODE])]),
        ],
    )
