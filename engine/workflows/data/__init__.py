"""Describing, flagging, showing and exporting a plant's tags."""
