"""Opens, leaves, restores and moves the plant that the window owns."""
