"""The commands that ask an index a question, and print its rows."""
