import stat
import sys

import keyring
import pytest

from engine.domain.errors import ClearwellError
from engine.runtime.consent import Consent, carry_over
from engine.runtime.home import home_folder


def files_holding(text):
    return [path for path in home_folder().rglob("*") if path.is_file() and text in path.read_text("utf-8")]


def test_it_holds_for_one_link_of_one_plant_file(tmp_path):
    Consent(tmp_path / "a.clearwell", "db1").give("pässword")
    assert Consent(tmp_path / "x" / ".." / "a.clearwell", "db1").secret() == "pässword"
    for other in Consent(tmp_path / "copy.clearwell", "db1"), Consent(tmp_path / "a.clearwell", "db2"):
        assert (other.is_given, other.secret()) == (False, "")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such mode bits")
def test_with_no_keyring_the_secret_is_in_one_owner_only_file_until_it_is_withdrawn(tmp_path):
    consent = Consent(tmp_path / "a.clearwell", "db1")
    consent.give("first")
    consent.give("second")
    [file] = files_holding("second")
    assert [stat.S_IMODE(path.stat().st_mode) for path in (file, file.parent)] == [0o600, 0o700]
    consent.withdraw()
    assert not consent.is_given
    assert not files_holding("first") + files_holding("second")


def test_with_a_keyring_the_secret_is_in_no_file(tmp_path, monkeypatch):
    ring = {}
    monkeypatch.setattr(keyring, "set_password", lambda _, name, secret: ring.update({name: secret}))
    monkeypatch.setattr(keyring, "get_password", lambda _, name: ring.get(name))
    consent = Consent(tmp_path / "a.clearwell", "db1")
    consent.give("hunter2")
    assert consent.secret() == "hunter2"
    assert not files_holding("hunter2")
    ring.clear()
    with pytest.raises(ClearwellError, match="keyring"):
        consent.secret()


def test_a_secret_that_the_keyring_refuses_in_its_own_way_is_kept_all_the_same(tmp_path, monkeypatch):
    def refuse(*_):
        raise Exception(1312, "CredWrite", "A specified logon session does not exist")

    monkeypatch.setattr(keyring, "set_password", refuse)
    consent = Consent(tmp_path / "a.clearwell", "db1")
    consent.give("hunter2")
    assert consent.secret() == "hunter2"


def test_it_follows_a_plant_that_is_moved(tmp_path):
    Consent(tmp_path / "old.clearwell", "db1").give("secret")
    carry_over(tmp_path / "old.clearwell", tmp_path / "new.clearwell")
    assert Consent(tmp_path / "new.clearwell", "db1").secret() == "secret"
    assert not Consent(tmp_path / "old.clearwell", "db1").is_given
