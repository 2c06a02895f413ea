"""Limits, the conditions that break them, and the life of an alarm."""
