"""Holds the Models screen, which shows how far a forecast can be trusted, and runs studies and tuning."""
