"""Searches for the settings with the lowest loss. Knows nothing of models: the caller gives the objective."""
