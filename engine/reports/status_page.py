"""Writes the status page: one self-contained, read-only HTML file that warns loudly once it is out of date."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape

import pandas as pd

from engine.alarms.status import LimitStatus
from engine.alarms.wording.alarms import describe_condition, describe_with_note
from engine.alarms.wording.limits import describe_limit
from engine.alarms.wording.messages import describe_counts
from engine.alarms.wording.names import describe_state, name_of
from engine.domain.clock import format_time
from engine.domain.display.style import SYMBOLS, VARIANTS, css_variables
from engine.domain.language import current_language, tr
from engine.domain.watching.alarms import Alarm, AlarmKind, Condition

STALE_SECONDS = 120
"""The age at which the page says that it is out of date. It is a judgement: four writes have been missed."""
_RELOAD_SECONDS = 15
_MOST_ALARMS = 50

_STYLE = """
body{margin:0;font:16px/1.4 system-ui,sans-serif;background:var(--window);color:var(--text)}
main{max-width:72rem;margin:auto;padding:var(--padding)}
h1{font-size:var(--size-figure);margin:0}h2{font-size:var(--size-heading);margin:0 0 var(--gap)}
p{margin:var(--gap) 0}.muted{color:var(--muted)}
section{background:var(--panel);border:1px solid var(--border);border-radius:var(--radius);
padding:var(--padding);margin:var(--gap) 0}
table{width:100%;border-collapse:collapse}
td{padding:6px var(--padding) 6px 0;border-top:1px solid var(--grid);vertical-align:top;white-space:pre-line;
overflow-wrap:anywhere}
td:first-child{width:14rem}td:nth-child(2){min-width:16rem}td:nth-child(3){min-width:10rem}
.alarm,.warning,.fault{font-weight:600}.alarm{color:var(--alarm)}.warning{color:var(--warning)}.fault{color:var(--fault)}
#stale{display:none;position:sticky;top:0;z-index:1;padding:2rem;background:var(--alarm);color:var(--on_strong);
font-size:var(--size-figure);font-weight:700;text-align:center}
.stale #stale{display:block}.stale main{opacity:.45;filter:grayscale(1)}
"""
# The page is stale until this script finds it fresh, so a browser that runs no scripts errs on the safe side.
_SCRIPT = """
function judge(){
  var page=document.body, age=Math.abs(Date.now()/1000-page.dataset.written);
  page.className=age<page.dataset.lasts?"":"stale";
}
judge();setInterval(judge,1000);
"""


@dataclass(frozen=True)
class Row:
    """A line of the page. Its first cell takes the symbol and colour of `kind`."""

    kind: AlarmKind | None
    cells: Sequence[str]


@dataclass(frozen=True)
class PlantStatus:
    plant: str
    now: pd.Timestamp
    alarms: Sequence[Alarm]
    statuses: Sequence[LimitStatus]
    sources: Sequence[Row]
    unwatched: Sequence[Condition]
    is_watched: bool = True


def status_page(status: PlantStatus, written: float) -> str:
    """Return the page. `written` is now, in seconds since 1970, for the browser to compare with its own clock."""
    time = format_time(status.now)
    stale = (
        tr("OUT OF DATE. This page was last written at {time}. The plant may not be watched.", time=time)
        if status.is_watched
        else tr("NOT WATCHED. Clearwell was stopped at {time}.", time=time)
    )
    sections = (
        _section(tr("Alarms"), _alarm_rows(status), tr("No alarms.")),
        _section(
            tr("Limits"), map(_limit_row, status.statuses), tr("No limits are set, so no reading can raise an alarm.")
        ),
        _section(tr("Sources"), status.sources),
        _section(tr("Not watched"), (Row(None, [describe_condition(spell)]) for spell in reversed(status.unwatched))),
    )
    return f"""<!doctype html>
<html lang="{current_language().replace("_", "-")}"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width"><meta http-equiv="refresh" content="{_RELOAD_SECONDS}">
<title>{escape(status.plant)} – Clearwell</title><style>{css_variables()}{_STYLE}</style></head>
<body class="stale" data-written="{written:.0f}" data-lasts="{STALE_SECONDS * status.is_watched}">
<div id="stale" role="alert">{escape(stale)}</div><main><h1>{escape(status.plant)}</h1>
<p>{escape(describe_counts(status.alarms, status.statuses))}</p>
<p class="muted">{escape(tr("Written by Clearwell at {time}. Alarms are acknowledged at its PC.", time=time))}</p>
{"".join(sections)}</main><script>{_SCRIPT}</script></body></html>
"""


def _alarm_rows(status: PlantStatus) -> list[Row]:
    rows = [
        Row(
            None if alarm.suppression else alarm.kind,
            [
                f"{name_of(alarm.kind)} · {name_of(alarm.priority)}",
                describe_with_note(alarm.condition, status.now),
                f"{describe_state(alarm)}\n{format_time(alarm.condition.started)}",
            ],
        )
        for alarm in status.alarms[:_MOST_ALARMS]
    ]
    if more := len(status.alarms[_MOST_ALARMS:]):
        rows.append(Row(None, ["", tr("Less pressing alarms that are not listed here: {count}.", count=more), ""]))
    return rows


def _limit_row(each: LimitStatus) -> Row:
    return Row(each.status.kind, [name_of(each.status), f"{each.tag.name}\n{describe_limit(each.limit)}", each.reason])


def _section(title: str, rows: Iterable[Row], if_empty: str = "") -> str:
    table = "".join(map(_row, rows))
    body = f"<table>{table}</table>" if table else if_empty and f'<p class="muted">{escape(if_empty)}</p>'
    return body and f"<section><h2>{escape(title)}</h2>{body}</section>\n"


def _row(row: Row) -> str:
    first, *others = map(escape, row.cells)
    opening = f'<td class="{VARIANTS[row.kind]}">{SYMBOLS[row.kind]} ' if row.kind else "<td>"
    return f"<tr>{opening}{first}</td>{''.join(f'<td>{cell}</td>' for cell in others)}</tr>"
