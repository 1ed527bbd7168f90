"""The index file: one SQLite database that holds any number of projects.

- Opening it: `connection.Reading` gives a reader one unchanging state, and `writer.writing` lets
  one process write at a time. `failures` says what went wrong, and `salvage` mends damage.
- Its format: the SQL files in `schema/`. `catalog` compares a file with them, `stand_ins` lets an
  older file be read as it is, and `migrations` upgrades it.
- Its projects: `projects` lists them, `membership` finds all rows of one, and `attachments` knows
  whose folders may be read on this machine. `locations` goes from a path on disk to its project.
- Their files: `sources` reads one, `stamps` tells whether it has changed, and `selection` and
  `source_code` choose among them.
- What stages work with: `run`. What queries keep in memory: `cache`.

`grep` starts through several of these modules, so those import nothing slow at their top.
"""
