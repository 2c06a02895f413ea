import shutil
import subprocess

import pytest

from installer import debian
from installer.project import VERSION

pytestmark = pytest.mark.skipif(
    not (shutil.which("dpkg-deb") and shutil.which("readelf")), reason="needs Debian's tools"
)


def test_the_package_declares_what_its_program_links_to_and_puts_it_on_the_path(tmp_path):
    frozen, tree, package = tmp_path / "frozen", tmp_path / "tree", tmp_path / "clearwell.deb"
    frozen.mkdir()
    shutil.copy(shutil.which("dpkg-deb"), frozen / "clearwell")  # any program that links to zlib
    debian.lay_out(frozen, tree, "amd64")
    subprocess.run(["dpkg-deb", "--build", tree, package], check=True)

    fields = subprocess.check_output(["dpkg-deb", "--field", package], text=True)
    listing = subprocess.check_output(["dpkg-deb", "--contents", package], text=True)
    assert f"Version: {VERSION}\n" in fields
    assert "zlib1g" in fields
    assert "./usr/bin/clearwell -> /opt/clearwell/clearwell" in listing
    assert "./usr/share/applications/clearwell.desktop" in listing
