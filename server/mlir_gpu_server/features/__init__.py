"""Each feature takes a document and a position, and returns plain data. None knows of LSP."""
