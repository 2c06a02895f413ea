"""Studies: several models or recipes, each backtested over the same period and scored beside the simple rules."""
