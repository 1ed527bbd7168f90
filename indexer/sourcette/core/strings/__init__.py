"""Reading and writing small pieces of text: words, globs, units, Markdown and CSV cells."""
