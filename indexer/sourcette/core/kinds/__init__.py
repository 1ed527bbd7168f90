"""Telling what a file or a definition is: its language, its role, a secret, an entry point."""
