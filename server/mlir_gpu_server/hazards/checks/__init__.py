"""One module for each kind of mistake. All of them are loaded before the first check."""
