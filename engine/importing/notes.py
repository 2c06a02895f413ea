"""What the operator is told about a file, besides its skipped rows."""

from collections.abc import Iterable, Iterator

from engine.domain.language import tr
from engine.importing.rows.extraction import ImportNotes

_SHOWN = 6


def describe_findings(findings: ImportNotes) -> Iterator[str]:
    if no_values := +findings.no_values:
        yield tr(
            "Cells that held a state or a code in place of a value: {count:,} ({examples}).",
            count=no_values.total(),
            examples=_some(text for text, _ in no_values.most_common()),
        )
    if codes := findings.doubtful_codes:
        yield tr(
            "Numbers that may be a code for no value were kept, marked as uncertain or bad: {count:,} ({examples}).",
            count=codes.total(),
            examples=_some(text for text, _ in codes.most_common()),
        )
    for tag, count in (+findings.without_limit).items():
        yield tr(
            "Results of {tag} below a detection limit that the file does not state were left out: {count:,}. To keep "
            'them, import it again with the limit as the answer to "limit:{tag}".',
            tag=tag,
            count=count,
        )
    if findings.unused_columns:
        yield tr("Columns that were not read as tags: {columns}.", columns=_some(findings.unused_columns))
    if findings.offsets_dropped:
        yield tr("The file states its offset from UTC, but this plant has no time zone, so times are kept as written.")


def _some(texts: Iterable[str]) -> str:
    listed = list(texts)
    return ", ".join([*listed[:_SHOWN], "…"] if len(listed) > _SHOWN else listed)
