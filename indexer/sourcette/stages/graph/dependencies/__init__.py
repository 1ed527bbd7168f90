"""Comparing what a project imports with what its manifests declare.

Two findings come of it: an import that is *undeclared*, and a declaration that is *unused*. One
that is false costs more than one that is missed, so each is made only when no doubt is left, and
every doubt is stored as a phrase that the answer can show.

- `governing` says which manifests count for the files of a folder.
- `matching` pairs imports with declarations, by their names.
- `suspects` tries what has no partner against the project's text. There a script may name a
  package (`evidence`), or a `try` may guard an import (`guards`).
- `ecosystems` holds all that is particular to a package manager.

`storing.packages` runs them, and writes the tables `packages` and `declarations`.
"""
