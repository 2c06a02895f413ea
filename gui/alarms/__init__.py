"""Alarms: the screen, the banner, and the dialogs that set limits."""
