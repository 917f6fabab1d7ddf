"""The scf dialect: its syntax, and the rules for loops and for the other regions."""
