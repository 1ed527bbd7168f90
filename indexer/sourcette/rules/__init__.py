"""`check` and `digest`: what breaks a project's rules, and what has changed since some time.

Both compare two `Version`s of a project, today's and an earlier commit's. The rules come from
`sourcette.toml` (`reading.py`). Each kind of rule is a class in `kinds/` that lists its
`Violation`s. `checking.py` takes away those that the baseline or the earlier version already has.
"""
