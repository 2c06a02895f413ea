import pytest

from engine.domain.errors import ClearwellError
from engine.domain.watching.limits import Season
from engine.permits.parsing import parse_season


@pytest.mark.parametrize(
    ("text", "season"),
    [
        ("4-10", Season(4, 10)),
        ("7", Season(7, 7)),
        ("1-3, 11,12", Season(11, 3)),
        ("10-9", Season(10, 9)),
        ("1-12", None),
    ],
)
def test_reads_a_season(text, season):
    assert parse_season(text) == season


@pytest.mark.parametrize("text", ["0-3", "4-13", "April", "4-", "1-3,7-9"])
def test_refuses_what_is_no_season(text):
    with pytest.raises(ClearwellError):
        parse_season(text)
