"""Looking up definitions by name.

`matching` sorts the `names` of definitions into tiers for a text, and `lookup` takes the best of
each tier and joins copies. `merging` combines the answers of several indexes.

In most indexes SQLite finds the few names that matter before polars could even be imported. Where
there are too many for that, all names are held in a `name_frame`, loaded from a `stored_copy`.
"""
