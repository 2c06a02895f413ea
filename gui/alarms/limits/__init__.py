"""Holds the tab and the dialogs that set and change limits."""
