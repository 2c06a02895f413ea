"""Holds the Trends screen, which shows what any tags did over time."""
