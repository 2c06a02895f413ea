"""What is watched, the limits that it must meet, and the alarms and messages that follow."""
