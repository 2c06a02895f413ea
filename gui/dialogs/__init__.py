"""Holds the dialogs of the File and Help menus, and the base classes of those that save and sign."""
