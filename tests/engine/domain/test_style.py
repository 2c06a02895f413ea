import pytest

from engine.domain.display.style import DARK, LIGHT


def luminance(colour):
    """As WCAG 2 defines it."""
    parts = [int(colour[at : at + 2], 16) / 255 for at in (1, 3, 5)]
    red, green, blue = (part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def contrast(one, other):
    darker, lighter = sorted(map(luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("theme", [LIGHT, DARK], ids=["light", "dark"])
def test_all_text_can_be_read_on_its_ground(theme):
    strong = theme.accent, theme.alarm, theme.warning, theme.fault
    pairs = [(ink, ground) for ink in (theme.text, theme.muted, *strong) for ground in (theme.panel, theme.window)]
    pairs += [(theme.on_strong, ground) for ground in strong] + [(ink, theme.panel) for ink in theme.series]
    assert [pair for pair in [*pairs, (theme.text, theme.band)] if contrast(*pair) < 4.5] == []
