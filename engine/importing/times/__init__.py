"""From times as they are written to instants."""
