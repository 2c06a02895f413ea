#!/usr/bin/env bash
# Runs the clearwell that verify.sh installed: as an ordinary user, with no network, from a read-only folder.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)/build/linux/root
home="/home/Wang Wei 王伟"

install -d -o 1000 -g 1000 "$root$home" "$root/tmp/.X11-unix"
install -o 1000 -m 600 "$XAUTHORITY" "$root$home/.Xauthority"
exec unshare --mount --net bash -ec '
    ip link set lo up # the stand-ins of the self-test listen there
    for shared in /dev /proc /tmp/.X11-unix; do mount --rbind "$shared" "$0$shared"; done
    mount --bind -o ro "$0/opt/clearwell" "$0/opt/clearwell"
    exec chroot --userspec=1000:1000 "$0" env -i -C /opt/clearwell PATH=/usr/bin LANG=C.UTF-8 \
        DISPLAY="$DISPLAY" "$@"
' "$root" HOME="$home" clearwell "$@"
