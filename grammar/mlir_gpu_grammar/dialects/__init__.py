"""Hand-written syntax and rules, one module or package for each dialect. `hooks` loads them by name."""
