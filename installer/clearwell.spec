# One folder for either system. On Windows it holds a console program and a windowed one.

import sys
from pathlib import Path

from installer import contents, licences
from installer.project import HERE, ROOT, VERSION, build_folder

metadata = build_folder(sys.platform) / "METADATA"
metadata.parent.mkdir(parents=True, exist_ok=True)
metadata.write_text(f"Metadata-Version: 2.1\nName: clearwell\nVersion: {VERSION}\n")

analysis = Analysis(
    [str(ROOT / "main.py")],
    hiddenimports=[*contents.own_modules(), *contents.HIDDEN_IMPORTS],
    excludes=list(contents.UNUSED_MODULES),
    hookspath=[str(HERE / "hooks")],
    datas=[
        (ROOT / "resources", "resources"),
        (ROOT / "docs", "resources/docs"),
        (metadata, f"clearwell-{VERSION}.dist-info"),
    ],
    # numba names a cache after the source file's folder. With no source it takes the working directory instead, and
    # compiles for half a minute in each new one.
    module_collection_mode={"dcor": "py", "engine.selection.measures": "py"},
)
files = [entry for entry in analysis.binaries + analysis.datas if contents.is_shipped(*entry)]
sources = [Path(source) for _, source, _ in (*analysis.pure, *files) if source]
files += [(name, str(text), "DATA") for name, text in licences.texts(sources, build_folder(sys.platform)).items()]

parts = [PYZ(analysis.pure), analysis.scripts, [("X utf8", None, "OPTION")]]
if sys.platform == "win32":
    from installer.windows import branding

    look = {"icon": str(branding.write_icon()), "version": branding.version_information()}
    programs = [
        EXE(*parts, exclude_binaries=True, name="clearwell", **look),
        EXE(*parts, exclude_binaries=True, name="clearwellw", console=False, **look),
    ]
else:
    programs = [EXE(*parts, exclude_binaries=True, name="clearwell")]

COLLECT(*programs, files, name="clearwell")
