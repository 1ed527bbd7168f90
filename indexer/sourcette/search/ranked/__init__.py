"""Ranked search: the files and definitions that best answer a question in words.

The `stage` keeps an inverted index of every file's words (`postings`). A query starts in `finding`:

1. `question` reads the text, and `query_expansion` adds near misses.
2. Three kinds of evidence score every file: `lexical` (its words), `commits` (its past) and
   `semantic` (its vectors). Each proposes its best files.
3. `candidates` gathers all that is known of those as *features*, reading the best of them into
   `passages`.
4. `weights`, fitted to what maintainers really changed, add the features up to a score.
"""

VERSION = 3
INPUTS = ("files", "graph")
