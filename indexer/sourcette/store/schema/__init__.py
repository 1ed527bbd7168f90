"""The format: the `.sql` files that describe it, and reading or upgrading an older file."""
