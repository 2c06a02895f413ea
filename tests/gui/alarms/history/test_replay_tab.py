from engine.domain.forecasts import Side
from engine.domain.watching.limits import Level, Limit
from engine.workflows.alarms.limits import set_limit
from tests.driven import driven_values, store


def test_each_forecast_row_has_a_pre_alarm_beside_it(workspace, screen, press):
    store(workspace, driven_values(300))
    set_limit(workspace, Limit(1, Side.ABOVE, (Level(3.4),), "mg/L"), "Wei")
    tab = screen("replay")
    press(tab.run_button)
    assert [row[0] for row in tab.table.rows] == ["Forecast", "Pre-alarm"] * 9
    assert all(row[1].endswith("mg/L") for row in tab.table.rows[1::2])
    assert tab.pre_alarm.isVisible()
    assert f"pre-alarm at {tab.table.rows[5][1]} would have warned of {tab.table.rows[5][2]} of" in tab.pre_alarm.text()
