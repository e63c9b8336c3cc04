"""Tracker logs as people have them: CSV files in any dialect."""
