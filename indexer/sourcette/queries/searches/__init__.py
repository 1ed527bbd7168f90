"""Regex search, ranked search, and the context for a task."""
