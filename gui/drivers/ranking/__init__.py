"""The engineer's tabs that rank and compare candidate input tags."""
