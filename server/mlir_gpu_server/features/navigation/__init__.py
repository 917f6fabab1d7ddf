"""Finding one's way: from a name to its other mentions, and through the parts of a file."""
