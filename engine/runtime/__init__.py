"""What the program needs from the PC: child processes, its home folder and its log."""
