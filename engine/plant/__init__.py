"""The plant file: the only place where anything is kept."""
