"""The registry: the repositories that `--registered` covers, and keeping them fetched."""
