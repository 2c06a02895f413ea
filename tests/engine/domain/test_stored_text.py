import json
import pickle

import pandas as pd
import pytest

from engine.domain.durations import describe_duration
from engine.domain.errors import ClearwellError
from engine.domain.language import from_stored_text, set_language, to_stored_text, tr

SENTENCES = [
    lambda: tr("The forecast failed. The log says why."),
    lambda: tr("Skipped rows ({count:,})", count=12_345),
    lambda: tr("Reading {tag}", tag=describe_duration(pd.Timedelta(days=3))),
]


@pytest.mark.parametrize("say", SENTENCES)
def test_an_error_from_a_child_process_is_stored_in_one_language_and_read_in_another(say):
    error = pickle.loads(pickle.dumps(ClearwellError(say())))
    stored = json.loads(json.dumps(to_stored_text(error)))
    set_language("zh_CN")
    try:
        assert from_stored_text(stored) == say() != str(error)
    finally:
        set_language("en")


def test_text_that_was_never_translated_is_kept_as_it_is():
    assert from_stored_text(to_stored_text(ClearwellError("No {such} file"))) == "No {such} file"
