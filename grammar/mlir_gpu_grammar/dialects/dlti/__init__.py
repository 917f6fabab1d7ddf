"""Syntax and rules of the `dlti` dialect, whose attributes describe data layouts and targets."""
