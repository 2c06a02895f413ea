import pytest

from engine.domain.forecasts import Side
from engine.domain.watching.limits import Level, Limit
from engine.permits.figures import PeriodFigure
from engine.workflows.permits.history import CalendarDay
from gui.permit.day_calendar import _figure_text
from tests.alarm_plant import at


@pytest.mark.parametrize(("value", "text"), [(13.03, "▲ 13.03"), (14.26, "▲ 14.3"), (float("nan"), "▲ –")])
def test_a_days_figure_shows_on_which_side_of_the_limit_it_is(value, text):
    figure = PeriodFigure(Limit(1, Side.ABOVE, (Level(13),)), at(0), at(24), value)
    assert _figure_text(CalendarDay(figure, is_breach=True, is_beyond=False)) == text
