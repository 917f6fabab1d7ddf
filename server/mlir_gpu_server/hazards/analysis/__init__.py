"""What several checks need to know, of the code or of the chips."""
