"""Frameworks whose routes are written in a small language of their own, in files kept for it."""
