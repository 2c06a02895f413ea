"""The dialogs of the File and Help menus."""
