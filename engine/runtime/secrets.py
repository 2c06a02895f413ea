"""Keeps passwords and tokens in the system's keyring, or in a file that only this user can read where it has none.

A keyring may raise anything: Windows has its own errors for a long secret, and for a policy against storing one.
"""

import secrets
from contextlib import suppress
from pathlib import Path

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.runtime.home import private_folder

_SERVICE = "Clearwell"


def store_secret(secret: str) -> str:
    """Keep a secret, and return the random name under which it can be loaded."""
    import keyring

    name = secrets.token_hex(16)
    try:
        keyring.set_password(_SERVICE, name, secret)
    except Exception:
        _file(name).touch(mode=0o600)
        _file(name).write_text(secret, "utf-8")
    return name


def load_secret(name: str) -> str:
    if _file(name).exists():
        return _file(name).read_text("utf-8")
    import keyring

    with suppress(Exception):
        if (secret := keyring.get_password(_SERVICE, name)) is not None:
            return secret
    raise ClearwellError(tr("The password is not in this PC's keyring, or the keyring is locked. Enter it again."))


def forget_secret(name: str) -> None:
    if _file(name).exists():
        _file(name).unlink()
        return
    import keyring

    with suppress(Exception):
        keyring.delete_password(_SERVICE, name)


def _file(name: str) -> Path:
    return private_folder("secrets") / name
