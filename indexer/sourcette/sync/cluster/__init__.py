"""Building projects on a Dask cluster: each on a worker, as a shard that is then merged."""
