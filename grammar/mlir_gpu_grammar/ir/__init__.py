"""Types and attributes as immutable, interned values."""
