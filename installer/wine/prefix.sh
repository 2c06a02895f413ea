# Sourced. Makes a 64-bit Wine 8 pass for Windows 10. None of what is added here goes into the package.

tools=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)/build/wine
libraries=$tools/python/Lib/site-packages
export WINEPREFIX=${WINEPREFIX:-$tools/prefix} WINEDEBUG=-all LC_ALL=C.UTF-8
export WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe,winedbg.exe=d;mscms=n;ucrtbase=n,b"
# A new PC has no Visual C++ runtime, so Wine's own must not make up for a part that the package lacks.
WINEDLLOVERRIDES+=";msvcp140,msvcp140_1,msvcp140_2,vcruntime140,vcruntime140_1,vcomp140,concrt140=n"

# The functions that the Windows library $1 takes from the library $2.
imports_of() {
    x86_64-w64-mingw32-objdump -p "$1" |
        awk -v wanted="$2" '/DLL Name:/ { listing = tolower($3) == wanted; next } !NF { listing = 0 }
                            listing && $1 != "vma:" { print $3 }'
}

make_prefix() {
    local system=$WINEPREFIX/drive_c/windows/system32 compile=(x86_64-w64-mingw32-gcc -shared) unicode
    wineboot --init
    wine winecfg -v win10
    wineserver --wait
    rm -f "$system"/{ucrtbase,bcryptprimitives,icuuc,mscms}.dll

    cp "$tools/python/ucrtbase.dll" "$system" # Wine's own lacks the complex arithmetic that NumPy calls
    "${compile[@]}" -o "$system/bcryptprimitives.dll" "$(dirname "${BASH_SOURCE[0]}")/random.c" -lbcrypt

    # Windows has ICU under plain names; every other build of it adds the version to each.
    cp "$tools"/icu/Library/bin/icu{uc,dt}[0-9]*.dll "$system"
    unicode=$(basename "$system"/icuuc[0-9]*.dll .dll)
    {
        echo EXPORTS
        imports_of "$libraries/PySide6/Qt6Core.dll" icuuc.dll | sed "s/.*/& = $unicode.&_${unicode#icuuc}/"
    } >"$tools/icuuc.def"
    "${compile[@]}" -o "$system/icuuc.dll" "$tools/icuuc.def"

    # Qt asks for the screen's colour profile, and accepts that there is none.
    imports_of "$libraries/PySide6/plugins/platforms/qwindows.dll" mscms.dll |
        sed 's/.*/__declspec(dllexport) long long &() { return 0; }/' | "${compile[@]}" -o "$system/mscms.dll" -x c -
}
