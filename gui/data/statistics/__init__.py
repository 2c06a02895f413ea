"""The engineer's Statistics and Preprocessing tabs."""
