"""Looking back on alarms."""
