"""Estimating a tag's present value from other tags."""
