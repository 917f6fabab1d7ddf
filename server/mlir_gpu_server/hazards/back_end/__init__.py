"""The checks on open and save. This module is light: the back end is loaded only for a file that has a target."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mlir_gpu_lowering.backend.targets import named_in_ir
from mlir_gpu_lowering.units import units_of

if TYPE_CHECKING:
    from ...source_file import SourceFile


def applies_to(source: SourceFile) -> bool:
    document, settings = source.document, source.settings
    if settings.backend_checks == "off":
        return False
    units = (unit for section in document.sections for unit in units_of(section))
    return bool(settings.target) or any(named_in_ir(document, unit) for unit in units)
