"""Holds the Data screen, which shows what was imported and whether it is sound."""
