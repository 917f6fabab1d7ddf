"""The conversions of each source dialect, loaded on first use."""
