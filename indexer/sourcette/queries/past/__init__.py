"""What git knows: commits, people, hotspots and trends."""
