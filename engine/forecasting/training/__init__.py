"""Fitting a forecaster and tuning it, and what every trained model holds and how it is stored."""
