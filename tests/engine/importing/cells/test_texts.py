"""Texts read by their shape, against Python's own parsers."""

from datetime import datetime, timedelta
from random import Random

import pytest

from engine.importing.cells.texts import CellKind, Texts


@pytest.mark.parametrize("mark", ".,")
def test_a_number_is_the_very_float_that_python_reads(mark):
    chance = Random(1)
    numbers = [chance.uniform(-1, 1) * 10 ** chance.randint(-6, 9) for _ in range(4000)]
    written = [f"{number:{chance.choice('+-')}.{chance.randint(0, 17)}{chance.choice('fffe')}}" for number in numbers]
    read = Texts([text.replace(".", mark) for text in written]).numbers
    assert read.value[1:].tolist() == list(map(float, written))


@pytest.mark.parametrize(
    "spelling",
    ["%Y-%m-%dT%H:%M:%S.%f", " %d %b %Y %I:%M:%S %p ", "%Y年%m月%d日 %H时%M分%S秒", "%Y/%m/%d %H：%M：%S"],
)
def test_a_time_has_the_fields_that_python_reads(spelling):
    chance = Random(2)
    written = [(datetime(2020, 1, 1) + timedelta(chance.uniform(0, 4000))).strftime(spelling) for _ in range(500)]
    texts = Texts(written)
    fields = zip(*(getattr(texts.times, name)[1:].tolist() for name in ("year", "month", "day", "clock")), strict=True)
    read = [datetime(year, month, day) + timedelta(microseconds=clock) for year, month, day, clock in fields]
    assert read == [datetime.strptime(text, spelling) for text in written]
    assert set(texts.kinds[1:]) == {CellKind.DATE}
