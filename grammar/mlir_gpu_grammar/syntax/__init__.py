"""Reading and printing the text of one statement."""
