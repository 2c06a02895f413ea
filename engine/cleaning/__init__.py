"""Flags beside the readings, the regular grid, the papers' preprocessing and statistics. Nothing here looks ahead."""
