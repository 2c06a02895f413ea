#!/usr/bin/env bash
# Builds the Windows setup program on Linux: xvfb-run -a installer/wine/build.sh [--quick]
set -euo pipefail
cd "$(dirname "$0")/../.."
source installer/wine/prefix.sh

for_windows() {
    micromamba create --quiet --yes --platform win-64 --channel conda-forge --override-channels --prefix "$@"
}

if [ ! -f "$tools/python/LICENSE_LIBRARIES.txt" ]; then
    for_windows "$tools/icu" --no-deps icu
    for_windows "$tools/python" python=3.11
    rm -rf "$tools"/python/{lib,bin} # Wine could not tell lib from Lib
    # This Python keeps OpenSSL, zlib and the like in packages of their own, each with its licence.
    grep -hoP '"extracted_package_dir": "\K[^"]+' \
        "$tools"/python/conda-meta/{bzip2,libexpat,libffi,liblzma,libzlib,openssl,vc14_runtime}-*.json |
        xargs -I @ find @/info/licenses -type f -not -iname '*.rtf' -not -iname '*.docx' -exec cat {} + >"$tools/licences"
    mv "$tools/licences" "$tools/python/LICENSE_LIBRARIES.txt"
fi
uv pip sync --python-version 3.11 --python-platform x86_64-pc-windows-msvc --only-binary :all: --link-mode copy \
    --no-compile-bytecode --target "$libraries" installer/requirements.txt
[ -f "$WINEPREFIX/drive_c/windows/system32/icuuc.dll" ] || make_prefix

# Python under Wine needs all three of its streams to be pipes.
true | WINEPATH="$tools/python;$tools/python/Library/bin" wine "$tools/python/python.exe" -m installer.freeze 2>&1 | cat
uv run --no-project --python 3.11 python -m installer --frozen-under-wine "$@"
