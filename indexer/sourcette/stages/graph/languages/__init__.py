"""One module per language: what is extracted, and how it resolves."""
