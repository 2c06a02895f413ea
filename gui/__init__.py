"""The window shows what the workflows return, and decides nothing itself."""
