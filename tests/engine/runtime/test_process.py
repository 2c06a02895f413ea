import sys

import psutil

from engine.runtime.process import login_name


def test_the_login_name_is_known_with_neither_variables_nor_a_password_file(monkeypatch):
    user = psutil.Process().username()
    for variable in ("LOGNAME", "USER", "LNAME", "USERNAME"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setitem(sys.modules, "pwd", None)  # as on Windows
    assert login_name() == user
