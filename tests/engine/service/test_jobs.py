import threading

import pytest

from engine.domain.errors import CancelledError, ClearwellError
from engine.domain.progress import Progress
from engine.service.jobs import CoalescingJob


def test_a_job_that_is_asked_for_many_times_runs_once_more():
    begun, release = threading.Event(), threading.Event()
    job = CoalescingJob(lambda _: (begun.set(), release.wait()), print)
    job.request()
    begun.wait()
    for _ in range(5):
        job.request()
    release.set()
    job.wait()
    assert (job.runs, job.running) == (2, False)


def test_a_lasting_failure_is_reported_once():
    def fail(_):
        raise ClearwellError("The disk is full.")

    failures = []
    job = CoalescingJob(fail, failures.append)
    for _ in range(3):
        job.request()
        job.wait()
    assert [str(failure) for failure in failures] == ["The disk is full."]


def test_whoever_follows_a_run_sees_its_progress_and_can_cancel_it():
    begun = threading.Event()

    def endless(progress):
        while True:
            progress.report(0.5, "Training")
            begun.set()

    job, seen = CoalescingJob(endless, print), []
    job.request()
    begun.wait()
    follower = Progress(lambda update: (seen.append(update.message), follower.cancel()))
    with pytest.raises(CancelledError):
        job.follow(follower)
    job.wait()
    assert (seen, job.running) == (["Training"], False)
