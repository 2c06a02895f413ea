"""Studies: several models or recipes, each backtested over the same period and scored beside the simple rules."""

METHODS_VERSION = 5
"""Raise it whenever a change moves forecasts, so that the kept rows of studies are measured again."""
