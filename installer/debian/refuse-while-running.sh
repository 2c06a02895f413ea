#!/bin/sh
# The package's preinst and prerm. A running Clearwell loads its parts as it needs them, so with its files changed it
# would fail at some later alarm, unnoticed. Refusing leaves the installed version whole and watching.
set -e
case "$1" in upgrade | failed-upgrade | remove) ;; *) exit 0 ;; esac

running=
for process in /proc/[0-9]*; do
    if [ "$process/exe" -ef "${DPKG_ROOT:-}/opt/clearwell/clearwell" ]; then running="$running ${process#/proc/}"; fi
done
if [ -n "$running" ]; then
    echo "Clearwell is running (processes:$running), so nothing was changed." >&2
    echo "Quit its window, and stop each monitor with: clearwell monitor PLANT --stop" >&2
    echo "Then try again, and remember to start them afterwards." >&2
    exit 1
fi
