"""The options and output that the commands share. No command lives here."""
