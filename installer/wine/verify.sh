#!/usr/bin/env bash
# Installs, tests, upgrades and uninstalls the setup program in a new Wine prefix. See docs/install.md.
set -euo pipefail
cd "$(dirname "$0")/../.."
export USER="Wang Wei 王伟" WINEPREFIX=$PWD/build/wine/trial
source installer/wine/prefix.sh
source installer/screen.sh
setup=$(ls -t dist/clearwell-*-setup.exe | head -1)
user=$WINEPREFIX/drive_c/users/$USER
program=$user/AppData/Local/Programs/Clearwell settings=$user/AppData/Local/Clearwell
shortcut="$user/AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Clearwell.lnk"
plant="$user/水厂 one.clearwell"

# Python under Wine needs all three of its streams to be pipes.
piped() { true | wine "$@" 2>&1 | cat; }
# With the window's process alone killed, it would be started again.
close_window() { piped taskkill /f /im clearwellw.exe >/dev/null && sleep 2; }
kept() { sha256sum "$plant" "$program/saved here.clearwell" "$settings/preferences.json"; }

# Wine writes a shortcut's target in the code page, which must therefore have the user's name.
mkdir -p "$tools/locales"
localedef --inputfile zh_CN --charmap UTF-8 "$tools/locales/zh_CN.UTF-8"
export LOCPATH=$tools/locales LC_ALL= LANG=C.UTF-8 LC_CTYPE=zh_CN.UTF-8 2>/dev/null # bash itself ignores LOCPATH

rm -rf "$WINEPREFIX"
make_prefix
wine "$setup" /S
(cd "$program" && piped clearwell.exe selftest)
WINEPATH="$tools/python;$tools/python/Library/bin" piped "$tools/python/python.exe" -c \
    'import pathlib, sys, installer.freeze as f; f.self_test(pathlib.Path(sys.argv[1]), console=False)' \
    "$(winepath -w "$program/clearwellw.exe")"

echo "A double click on a plant"
piped "$program/clearwell.exe" example "$(winepath -w "$plant")"
for key in .clearwell Clearwell.Plant; do # Windows reads a user's file types, but Wine 8 only the machine's
    piped reg copy "HKCU\\Software\\Classes\\$key" "HKLM\\Software\\Classes\\$key" /s /f
done
piped start /unix "$plant" &
photograph build/win32/window.png
[[ $(xdotool getwindowname "$(plant_window)") == "水厂 one"* ]]

echo "Setup refuses while the program runs"
wine "$setup" /S && status=0 || status=$?
[ "$status" = 3 ]
close_window

echo "The Start menu entry"
piped start /unix "$shortcut" &
await_window
close_window
wineserver --wait
wineserver --persistent=30 # or each launch would include starting Wine
wine cmd /c exit
time_launches piped "$program/clearwellw.exe"

echo "The login entry starts a monitor, which takes commands"
piped "$program/clearwell.exe" monitor "$(winepath -w "$plant")" --at-login
entry=$(piped reg query 'HKCU\Software\Microsoft\Windows\CurrentVersion\Run' /v Clearwell)
[[ $entry == *'clearwellw.exe" monitor'* ]]
rm -f "$settings"/owners/*
piped "$program/clearwellw.exe" monitor "$(winepath -w "$plant")" &
monitor=$!
timeout 120 bash -c 'until [ -n "$(ls "$0")" ]; do sleep 1; done' "$settings/owners"
piped "$program/clearwell.exe" status "$(winepath -w "$plant")"
piped "$program/clearwell.exe" monitor "$(winepath -w "$plant")" --stop
wait "$monitor"

echo "Upgrading"
cp "$plant" "$program/saved here.clearwell"
touch "$program/_internal/of an older version"
before=$(kept)
wine "$setup" /S
[ ! -e "$program/_internal/of an older version" ]
piped "$program/clearwell.exe" --help >/dev/null
[ "$(kept)" = "$before" ]

echo "Uninstalling"
wine "$program/uninstall.exe" /S
wineserver --wait
[ "$(kept)" = "$before" ]
[ "$(ls "$program")" = "saved here.clearwell" ]
[ ! -e "$shortcut" ]
[ "$(grep -ciE '"Clearwell"=|Clearwell\.Plant|Uninstall\\\\Clearwell' "$WINEPREFIX/user.reg" || true)" = 0 ]
echo "The setup program works. Look at build/win32/window.png."
