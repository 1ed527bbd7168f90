"""Looking up definitions by name.

`names` holds the name of every definition in a polars frame, `matching` sorts its rows into tiers
for a text, and `lookup` takes the best of each tier and joins copies. `merging` combines the
answers of several indexes.
"""
