"""Greys, with colour kept for limits and forecasts. Line styles tell them apart in black and white."""

INK = "22262A"
MUTED = "626A72"
RULE = "D5D9DD"
HEADING_FILL = "ECEEF0"
LIMIT = "B3401F"
FORECAST = "2F6494"
FORECAST_BAND = "D6E3EF"
