#!/usr/bin/env bash
# Installs the package in a minimal Debian and tests it there. See docs/install.md.
set -euo pipefail
cd "$(dirname "$0")/../.."
source installer/screen.sh
package=$(ls -t dist/clearwell_*.deb | head -1)
root=build/linux/root installed=installer/debian/in-root.sh

rm -rf --one-file-system "$root"
mmdebstrap --quiet --variant=minbase --include="$(dpkg-deb --field "$package" Depends | sed 's/ ([^)]*)//g')" \
    "$(source /etc/os-release && echo "$VERSION_CODENAME")" "$root"
[ -z "$(find "$root/usr" -name 'python*' -path '*/bin/*')" ]
ln "$package" "$root/clearwell.deb"
chroot "$root" dpkg -i /clearwell.deb

"$installed" selftest
"$installed" &
photograph build/linux/window.png
close_window
time_launches "$installed"

echo "A monitor that is killed is started again"
plant=/tmp/works.clearwell
watches() { until [ "$(grep -c ^Watching build/linux/monitor.txt)" = "$1" ]; do kill -0 "$monitor"; sleep 1; done; }
"$installed" example "$plant"
"$installed" monitor "$plant" >build/linux/monitor.txt &
monitor=$!
watches 1
sleep 20 # it asks to be restarted once it has checked the alarms
pkill -KILL --parent "$monitor"
watches 2
"$installed" status "$plant"

echo "Upgrading and removing are refused while it runs"
with_dpkg() { unshare --mount-proc="$root/proc" chroot "$root" dpkg "$@"; }
with_dpkg -i /clearwell.deb && false
with_dpkg -r clearwell && false
"$installed" status "$plant"
"$installed" monitor "$plant" --stop
wait "$monitor"
sleep 2 # its child processes follow

with_dpkg -r clearwell
[ ! -e "$root/opt/clearwell" ]
[ -f "$root$plant" ]
echo "The package works. Look at build/linux/window.png."
