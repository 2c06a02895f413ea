import logging

from engine.runtime.home import log_file, start_logging


def test_records_go_to_the_new_log_after_another_process_has_rotated_it():
    start_logging()
    logging.error("before")
    log_file().rename(log_file().with_suffix(".log.1"))
    logging.error("after")
    assert [line.rpartition(" ")[2] for line in log_file().read_text("utf-8").splitlines()] == ["after"]
