"""The Models screen: how far the forecast can be trusted, and the engineer's studies and tuning."""
