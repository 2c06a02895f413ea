"""Refuses input that is too large to read."""

from engine.domain.errors import ClearwellError
from engine.domain.language import tr

MEGABYTE = 1_000_000
# These limits are judgements. They admit a year of 20 one-minute tags in any layout, and stop a damaged or hostile file
# before it takes all the memory. The limit on columns is Excel's own.
FILE_BYTES = 600 * MEGABYTE
UNPACKED_BYTES = 1_000 * MEGABYTE
HTML_BYTES = 100 * MEGABYTE
TEXT_CELLS = 80_000_000
WORKBOOK_CELLS = 20_000_000
COLUMNS = 16_384
TABLES = 2_000
TAGS = 20_000


def check_bytes(size: int, limit: int) -> None:
    if size > limit:
        raise ClearwellError(
            tr(
                "It holds {size} MB of data, and the limit is {limit} MB. Export a shorter period to each file.",
                size=size // MEGABYTE,
                limit=limit // MEGABYTE,
            )
        )


def check_cells(rows: int, columns: int, limit: int) -> None:
    if rows * columns > limit or columns > COLUMNS:
        raise ClearwellError(
            tr(
                "Its cells span {rows:,} rows and {columns:,} columns; the limit is {limit:,} cells in {most:,} "
                "columns. Delete any stray cell far from the table, or export a shorter period to each file.",
                rows=rows,
                columns=columns,
                limit=limit,
                most=COLUMNS,
            )
        )


def check_tables(count: int) -> None:
    if count > TABLES:
        raise ClearwellError(tr("It holds more than {limit:,} tables. Split it into several files.", limit=TABLES))


def check_tags(count: int) -> None:
    if count > TAGS:
        raise ClearwellError(
            tr("It holds more than {limit:,} tags. Export only the tags or sites that you need.", limit=TAGS)
        )
