"""All that a front end may ask of an index, as functions from a connection to rows."""
