"""Random tables, written in random layouts, with the readings that they hold."""

import csv
from dataclasses import dataclass
from datetime import datetime, timedelta
from random import Random

from tests.engine.importing.exports import write_workbook

TAGS = [("TN", "mg/L"), ("Basin DO", "mg/L"), ("Flow", "m³/h"), ("总磷", "mg/L"), ("AIT_204", "NTU"), ("Temp", "°C")]
SPELLINGS = ["%Y-%m-%d|%H:%M:%S", "%d.%m.%Y|%H:%M", "%m/%d/%Y|%I:%M %p", "%d-%b-%y|%H:%M", "%Y年%m月%d日|%H:%M"]
STATES = ["", "", "Bad", "--", "#N/A", "NaN", "-9999"]


@dataclass(frozen=True)
class Below:
    limit: float


def write_random_export(folder, seed, large_text=False):
    """The file, and its readings as {(tag, unit): [(time, value, qualifier)]}."""
    random = Random(seed)
    tags = random.sample(TAGS, random.randint(1, 4))
    # From the 13th on, so that the order of day and month is never open.
    start = datetime(random.randint(2015, 2030), random.randint(1, 12), random.randint(13, 20), 7, 30)
    step = timedelta(minutes=random.choice([1, 15, 240, 1440]))
    times = [start + step * index for index in range(random.randint(400, 900) if large_text else random.randint(6, 30))]
    cells = {tag: [_cell(random, may_lack=index != 3) for index in range(len(times))] for tag in tags}
    expected = {
        tag: [
            (time, cell.limit, -1) if isinstance(cell, Below) else (time, cell, 0)
            for time, cell in zip(times, column, strict=True)
            if not isinstance(cell, str)
        ]
        for tag, column in cells.items()
    }
    kind = "csv" if large_text else random.choice(["xlsx", "csv", "csv", "html"])
    rows = random.choice([_wide, _wide, _long, _long if large_text else _across, _side_by_side])(
        random, times, cells, _stamp(random, kind)
    )
    rows = random.choice([[], [["Works export"], []], [["Operator:", "night shift"], ["Rows", len(times)], []]]) + rows
    rows += random.choice([[], [[], ["End of report"]]])
    return _write(random, folder / f"{seed}.{kind}", rows), expected


def _cell(random, may_lack):
    if may_lack and random.random() < 0.15:
        return random.choice([*STATES, Below(0.05)])
    return round(random.uniform(0, random.choice([10, 5000])), 2)


def _stamp(random, kind):
    """Headings for the time, and how to write one as cells."""
    spelling = random.choice(SPELLINGS)
    forms = [
        (["Time"], lambda time: [time.strftime(spelling.replace("|", " "))]),
        (["DATE", "TIME"], lambda time: time.strftime(spelling).split("|")),
    ]
    if kind == "xlsx":
        forms += [(["Timestamp"], lambda time: [time]), (["Date", "Time"], lambda time: [time.date(), time.time()])]
    return random.choice(forms)


def _header(random, lead, tags):
    if random.random() < 0.5:
        return [lead + [name for name, _ in tags], [""] * len(lead) + [unit for _, unit in tags]]
    form = random.choice(["{} ({})", "{} [{}]", "{}, {}"])
    return [lead + [form.format(*tag) for tag in tags]]


def _in_any_order(random, rows):
    return random.choice([rows, rows[::-1], random.sample(rows, len(rows))])


def _wide(random, times, cells, stamp):
    header = _header(random, stamp[0], list(cells))
    body = _in_any_order(random, [stamp[1](t) + list(row) for t, *row in zip(times, *cells.values(), strict=True)])
    cut = random.randrange(1, len(body))
    between = random.choice([[], [[]], header, [["Probe cleaned"]]])
    footer = random.choice([[], [["Average", *[""] * (len(stamp[0]) - 1), *[1.5] * len(cells)]]])
    return header + body[:cut] + between + body[cut:] + footer


def _long(random, times, cells, stamp):
    header = [*stamp[0], random.choice(["Tag", "Parameter", "TAGNAME"]), random.choice(["Value", "result"]), "Unit"]
    body = [
        [*stamp[1](time), name, cell, unit]
        for (name, unit), column in cells.items()
        for time, cell in zip(times, column, strict=True)
    ]
    order = random.sample(range(len(header)), len(header))
    return [[row[at] for at in order] for row in (header, *_in_any_order(random, body))]


def _across(random, times, cells, stamp):
    rows = _header(random, stamp[0], list(cells))
    rows += [stamp[1](time) + list(row) for time, *row in zip(times, *cells.values(), strict=True)]
    return [list(row) for row in zip(*rows, strict=True)]


def _side_by_side(random, times, cells, stamp):
    gap = random.choice([[], [""]])
    tables = [
        [
            [*stamp[0], f"{name} ({unit})"],
            *_in_any_order(random, [[*stamp[1](time), cell] for time, cell in zip(times, column, strict=True)]),
        ]
        for (name, unit), column in cells.items()
    ]
    return [[cell for part in parts for cell in part + gap] for parts in zip(*tables, strict=True)]


def _write(random, path, rows):
    separator, mark, group = random.choice([(",", ".", ""), (",", ".", ","), (";", ",", "."), ("\t", ",", " ")])

    def spelt(cell):
        if isinstance(cell, Below):
            return f"<{spelt(cell.limit)}"
        return f"{cell:_.2f}".replace(".", mark).replace("_", group) if isinstance(cell, float) else str(cell)

    if path.suffix == ".xlsx":
        return write_workbook(path, {"Data": [[spelt(c) if isinstance(c, Below) else c for c in row] for row in rows]})
    with path.open("w", encoding=random.choice(["utf-8", "utf-8-sig", "utf-16"]), newline="") as file:
        if path.suffix == ".html":
            lines = ("".join(f"<td>{spelt(cell).replace('<', '&lt;')}</td>" for cell in row) for row in rows)
            file.write("<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>")
        else:
            quoting, end = random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), random.choice(["\n", "\r\n", "\r"])
            writer = csv.writer(file, delimiter=separator, quoting=quoting, lineterminator=end)
            writer.writerows([map(spelt, row) for row in rows])
    return path
