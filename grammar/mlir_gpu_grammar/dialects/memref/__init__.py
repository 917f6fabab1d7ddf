"""The memref dialect: its syntax, and its rules by what the ops do."""
