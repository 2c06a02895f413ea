"""Gives the light theme's colours as the PDF and Excel writers take them, without the leading "#"."""

from engine.domain.display.style import LIGHT
from engine.domain.watching.alarms import AlarmKind

INK = LIGHT.text[1:]
MUTED = LIGHT.muted[1:]
RULE = LIGHT.border[1:]
HEADING_FILL = LIGHT.grid[1:]
LIMIT = LIGHT.alarm[1:]
FORECAST = LIGHT.accent[1:]
FORECAST_BAND = LIGHT.band[1:]
PAPER = LIGHT.on_strong[1:]


def of_kind(kind: AlarmKind | None) -> str:
    return LIGHT.of_kind(kind)[1:] if kind else INK


def ink_and_ground(kind: AlarmKind | None) -> tuple[str, str | None]:
    """Choose the colours of marked text. Only a breach is light on dark, which no printer can lose."""
    return (PAPER, LIMIT) if kind is AlarmKind.MEASURED else (of_kind(kind), None)
