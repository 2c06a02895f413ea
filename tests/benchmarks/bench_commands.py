"""Every command as a whole process, on a small plant, a usual one and one ten times that size."""

from functools import partial

from tests.benchmarks.measure import Result, clearwell, seconds
from tests.benchmarks.plants import DAYS, write_history

_BUDGETS = {"forecast": 15, "backtest": 60}


def run(scratch):
    for size, days in DAYS.items():
        plant, out = scratch / f"{size}.clearwell", ("--out", scratch / "out.csv")
        target = (plant, "--target", "TN")
        commands = {
            "import": ("import", plant, write_history(scratch / "history.csv", days), "--timezone", "UTC"),
            "export": ("export", plant, out[1]),
            "forecast": ("forecast", *target),
            "forecast again": ("forecast", *target),
            "explain": ("explain", *target),
            "backtest": ("backtest", *target, *out),
            "estimate": ("estimate", *target),
            "rank": ("rank", *target),
            "compare linear, xgboost": ("compare", *target, "--model", "linear,xgboost"),
            "tune xgboost, 3 trials": ("tune", *target, "--model", "xgboost", "--trials", 3),
            "limits set": ("limits", "set", *target, "--class", "III"),
            "alarms list": ("alarms", "list", plant),
            "report": ("report", plant, "--out", scratch / "week.pdf"),
        }
        for name, arguments in commands.items():
            yield Result(f"{size}: {name}", seconds(partial(clearwell, *arguments)), "s", at_most=_BUDGETS.get(name))
