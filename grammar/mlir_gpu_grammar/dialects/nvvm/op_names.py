"""Finds the ops that a rule serves by what the catalog says of them."""

from __future__ import annotations

from collections.abc import Callable

from ...catalog.layers import VERSIONS, tables
from ...catalog.specs import Entry


def names_of_ops(wanted: Callable[[Entry], object]) -> set[str]:
    """Those whose entry passes in any version."""
    return {name for version in VERSIONS for name, entry in tables(version, "nvvm")["ops"].items() if wanted(entry)}
