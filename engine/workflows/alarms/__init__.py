"""Setting limits, checking them, and dealing with alarms."""
