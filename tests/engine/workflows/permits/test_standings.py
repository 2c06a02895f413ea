from engine.domain.watching.alarms import AlarmKind
from engine.workflows.permits.standings import standings, summarise_standings
from tests.alarm_plant import AlarmPlant, at


def test_a_limit_is_at_risk_for_as_long_as_its_warning_stands(workspace):
    plant = AlarmPlant(workspace)
    plant.deliver(0, [0.7 + hour % 7 / 100 for hour in range(95)])
    plant.require()

    plant.forecast(94, 0.9, likely_times=[at(98)])

    [standing] = found = standings(workspace)
    assert summarise_standings(found) == ("At risk: TN.", AlarmKind.FORECAST)
    assert standing.remark.startswith("A breach is forecast; ")
    assert "90 %" in standing.description

    plant.forecast(94, 0.01, likely_times=[at(98)])

    assert summarise_standings(standings(workspace)) == ("No limit is in breach or at risk.", None)


def test_a_days_breach_is_told_before_a_warning_of_another(workspace):
    plant = AlarmPlant(workspace)
    plant.deliver(0, [0.7, 1.2, 0.8, 0.75, 0.72])
    plant.require()

    plant.forecast(4, 0.9)

    [standing] = standings(workspace)
    assert standing.warning
    assert (standing.kind, standing.remark) == (AlarmKind.MEASURED, "1.2 mg/L · In breach")
