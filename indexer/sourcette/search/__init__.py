"""The four kinds of search, each with the stage that builds its index and the query on it."""
