"""Turns a table's rows into series of readings."""
