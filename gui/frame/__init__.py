"""What surrounds the plant in the main window: the menus, the running jobs and the advisory strip."""
