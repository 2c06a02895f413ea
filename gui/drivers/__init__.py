"""Holds the Drivers screen, which shows what moves a tag and why a forecast says what it does."""
