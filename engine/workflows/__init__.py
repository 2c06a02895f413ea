"""What a user does. The window and the command line both call these, and only these touch the plant file."""
