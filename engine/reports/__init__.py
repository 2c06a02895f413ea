"""Shift and period reports: a period's data is composed into one document, which is written as PDF or as Excel."""
