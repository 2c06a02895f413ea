"""Issuing and explaining forecasts and estimates."""
