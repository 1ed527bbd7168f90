"""Ranked search: the files and definitions that best answer a question in words.

The `stage` keeps an inverted index of every file's words (`postings`). A query starts in `finding`:

1. `question` reads the text, and `query_expansion` adds near misses.
2. Three kinds of evidence score every file: `lexical` (its words), `commits` (its past) and
   `semantic` (its vectors). Each proposes its best files.
3. `candidates` gathers all that is known of those as *features*, reading the best of them into
   `passages`.
4. `weights`, fitted to what maintainers really changed, add the features up to a score.

These were tried on the replay of real commits, and did not pay: a cross-encoder on the first ten
files (`ms-marco-MiniLM-L6-v2`, which moved "in five" from 0.786 to 0.792 and "first" not at all),
vectors of commit subjects, boosted trees, co-change with the best files, and a file's size or age.
"""

VERSION = 4
INPUTS = ("files", "graph")
