"""What the window, the reports and the status page all draw on: trends, colours and the form of numbers."""
