"""What readings show against a limit, and each period's figure: one arithmetic for alarms, risks and reports."""
