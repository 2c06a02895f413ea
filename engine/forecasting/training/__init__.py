"""Fitting a forecaster, tuning it and storing it."""
