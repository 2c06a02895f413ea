"""Defines the one visual language of the window, the reports and the status page.

It follows control-room practice (ISA-101): calm greys, strong colour only for what is abnormal, and never colour
alone. Red is a measured breach or a limit, amber a forecast breach, violet missing or doubtful data, and blue
a forecast.
"""

from dataclasses import dataclass, fields

from engine.domain.watching.alarms import AlarmKind


@dataclass(frozen=True)
class Colours:
    """A theme. Each colour that is used for text has a contrast of at least 4.5 to 1 on `panel` and on `window`."""

    window: str
    panel: str
    text: str
    muted: str
    border: str
    grid: str
    """Grid lines, the track behind a bar, and the ground of a table's headings."""
    reading: str
    accent: str
    """Forecasts, selections and the main button."""
    band: str
    """A forecast's interval, and the ground of a selected row."""
    alarm: str
    """A measured breach, and a limit's line."""
    warning: str
    """A forecast breach."""
    fault: str
    """Doubtful or missing data."""
    on_strong: str
    """Text on `accent`, `alarm`, `warning` or `fault`."""
    series: tuple[str, ...]
    """For telling several calm things apart. None is as strong as an alarm's colour."""

    def of_kind(self, kind: AlarmKind | None) -> str:
        """Return the colour of a kind of alarm, or the muted one for no alarm."""
        strong = {AlarmKind.MEASURED: self.alarm, AlarmKind.FORECAST: self.warning, AlarmKind.FAULT: self.fault}
        return strong[kind] if kind else self.muted


LIGHT = Colours(
    window="#eef0f3",
    panel="#ffffff",
    text="#1b222a",
    muted="#5c6773",
    border="#d3d8de",
    grid="#e9ecf0",
    reading="#27313b",
    accent="#2363a6",
    band="#d5e2f0",
    alarm="#c62828",
    warning="#a35700",
    fault="#743ca6",
    on_strong="#ffffff",
    series=("#2363a6", "#1d7a68", "#85692a", "#a04a78", "#4b5563", "#1a7896", "#5c7520", "#5f5fb8"),
)
DARK = Colours(
    window="#181c20",
    panel="#23282e",
    text="#e4e8ec",
    muted="#9ba6b1",
    border="#3b434c",
    grid="#30373e",
    reading="#d3d9df",
    accent="#6fb0ec",
    band="#33495e",
    alarm="#ff7575",
    warning="#f2b041",
    fault="#c79af0",
    on_strong="#14171a",
    series=("#6fb0ec", "#5fc7ae", "#cdb67c", "#e39ac0", "#b4bcc6", "#7fd6ee", "#aec86f", "#a9a9f2"),
)

SYMBOLS = {AlarmKind.MEASURED: "▲", AlarmKind.FORECAST: "◆", AlarmKind.FAULT: "■"}
"""The shape that goes with each kind of alarm, so that it reads in black and white too."""
VARIANTS = {AlarmKind.MEASURED: "alarm", AlarmKind.FORECAST: "warning", AlarmKind.FAULT: "fault"}
"""The name of each kind's colour, which is also its label variant in the window and its variable in a web page."""

TYPE_SCALE = {"small": 0.92, "heading": 1.17, "title": 1.34, "figure": 2.0}
"""Text sizes, as multiples of the body text's."""
GAP, PADDING, RADIUS = 8, 12, 6
"""In pixels: the room between cards, the room inside one, and the rounding of its corners."""


def css_variables() -> str:
    """Return the language as CSS variables, such as `--panel` and `--size-title`, in the reader's light or dark."""

    def declare(theme: Colours) -> str:
        return "".join(f"--{each.name}:{getattr(theme, each.name)};" for each in fields(theme) if each.name != "series")

    sizes = "".join(f"--size-{name}:{scale}rem;" for name, scale in TYPE_SCALE.items())
    spacing = f"--gap:{GAP}px;--padding:{PADDING}px;--radius:{RADIUS}px;"
    return (
        f":root{{color-scheme:light dark;{declare(LIGHT)}{sizes}{spacing}}}"
        f"@media (prefers-color-scheme:dark){{:root{{{declare(DARK)}}}}}"
    )
