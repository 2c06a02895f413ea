"""Small exports for tests, and a short way to say what was read from them."""

from textwrap import dedent

import openpyxl

from engine.domain.progress import Progress
from engine.importing.reader import ReadRequest, read_file


def write_text(path, text, encoding="utf-8"):
    path.write_bytes(dedent(text).lstrip("\n").encode(encoding))
    return path


def write_workbook(path, sheets, merged=()):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    workbook.save(path)
    return path


def read(path, zone="UTC", **answers):
    answers = {key.replace("_", "-"): answer for key, answer in answers.items()}
    return read_file(ReadRequest(path, zone, answers), Progress())


def values(file):
    """By tag, with "<" or ">" before a value, and "?" after an uncertain one or "!" after a bad one."""
    return {
        one.tag.label: " ".join(
            f"{['<', '', '>'][row.qualifier + 1]}{row.value:.10g}{['', '?', '!'][row.quality]}"
            for row in one.readings.itertuples()
        )
        for one in file.tags
    }


def times(file, tag=0):
    return [
        row.time.strftime("%Y-%m-%d") if row.date_only else row.time.isoformat(" ").removesuffix("+00:00")
        for row in file.tags[tag].readings.itertuples()
    ]
