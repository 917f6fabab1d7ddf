"""A file as a tree of operations that follows edits."""
