"""What the search page can look for: lines, files, definitions, ranked answers and commits."""
