"""The rocdl ops whose names spell out a shape, an element type, a width or an axis."""
