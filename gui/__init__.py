"""The window. It shows what the workflows return, and decides nothing itself."""
