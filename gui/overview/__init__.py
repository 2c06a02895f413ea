"""Holds the Overview screen, which shows whether anything is about to go wrong."""
