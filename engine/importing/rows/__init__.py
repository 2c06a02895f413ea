"""From a table's rows to series of readings."""
