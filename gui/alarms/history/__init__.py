"""Holds the tabs that look back on alarms."""
