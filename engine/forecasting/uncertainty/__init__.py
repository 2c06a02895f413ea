"""How wrong a forecast may be: its interval, and the chance of a breach."""
