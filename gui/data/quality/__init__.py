"""The Coverage and Flags tabs, which show whether the readings are sound."""
