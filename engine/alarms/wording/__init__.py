"""Alarms, limits and journal entries in plain sentences."""
