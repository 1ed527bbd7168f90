"""Pictures that are laid out on the server: the map, and the scenes of the graph."""
