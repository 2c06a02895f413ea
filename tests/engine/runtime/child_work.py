"""Functions for a child process to run; it has to be able to import them."""

import os
import time

from engine.domain.errors import NeedsAnswerError, Question
from engine.runtime.supervisor import do_not_restart, restart_with


def double(values, progress):
    progress.report(0.5, "half", partial=os.getpid())
    values *= 2
    return values


def ask(progress):
    raise NeedsAnswerError(Question("year", "Which year?"))


def divide_by_zero(progress):
    return 1 / 0


def crash(progress):
    os._exit(1)


def work_until_cancelled(progress):
    while True:
        progress.report(0)
        time.sleep(0.01)


def ignore_cancel(progress):
    progress.report(0)
    time.sleep(600)


def fail_after_being_stopped(arguments):
    if arguments == ["again"]:
        return 0
    restart_with("again")
    do_not_restart()
    return 2
