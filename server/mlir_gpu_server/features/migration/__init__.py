"""Rewrites ops for another MLIR version, or in their other form, and leaves all other text as it is.

An op is read into a `Draft`, and taken one version at a time to the target. `changes` lists what a step does to
particular ops, and `conforming` works out the rest from the two catalogs. New text counts only if it reads back as
the draft.
"""
