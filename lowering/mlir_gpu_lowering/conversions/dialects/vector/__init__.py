"""The vector dialect: its ops on values, and those that move vectors to and from memory."""
