"""Shift and period reports: facts are composed into one document, which is written as PDF or as Excel."""
