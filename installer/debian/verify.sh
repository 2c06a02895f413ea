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
echo "The package works. Look at build/linux/window.png."
