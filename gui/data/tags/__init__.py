"""The Tags tab and its dialogs."""
