"""Live data: watched folders, and the example plant played through one."""
