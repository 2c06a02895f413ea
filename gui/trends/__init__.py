"""Trends: what did these tags do?"""
