"""Holds the Alarms screen, the banner, and the dialogs that set limits."""
