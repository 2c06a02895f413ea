"""Telling how the plant stands: the Overview, reports and CSV tables."""
