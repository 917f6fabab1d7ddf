"""Sync scopes that the back end does not know."""

from __future__ import annotations

from collections.abc import Iterator

from mlir_gpu_grammar.pacing import checkpoint
from mlir_gpu_grammar.problems import Code
from mlir_gpu_grammar.verify.nodes import Finding
from mlir_gpu_lowering.backend.chips import AMD, NVIDIA, Vendor, vendor_of

from ..analysis.chip_needs import ATOMICS, needs_of
from ..program import Member, Module
from ..registry import checks_module, warning
from .targets import is_host_code

_SCOPES = {
    NVIDIA: ("singlethread", "block", "cluster", "device"),
    AMD: ("singlethread", "wavefront", "workgroup", "cluster", "agent"),
}
_COUNTERPARTS = {
    NVIDIA: {"workgroup": "block", "wavefront": "block", "cta": "block", "agent": "device", "gpu": "device"},
    AMD: {"block": "workgroup", "cta": "workgroup", "device": "agent", "gpu": "agent", "warp": "wavefront"},
}
_WHOLE_SYSTEM = ("system", "sys", "one-as")
_ONE_SPACE = "-one-as"


def _mended(scope: str, vendor: Vendor) -> str | None:
    """The vendor's scope that covers what was meant. It is empty for the whole system."""
    name = scope.removesuffix(_ONE_SPACE)
    if name in _WHOLE_SYSTEM:
        return ""
    return name if name in _SCOPES[vendor] else _COUNTERPARTS[vendor].get(name)


@checks_module
def _sync_scopes(module: Module) -> Iterator[Finding]:
    for member in module.members:
        checkpoint()
        yield from member.fact(_unknown_scopes)


def _unknown_scopes(member: Member) -> list[Finding]:
    scoped = [op for name in ATOMICS for op in member.by_name.get(name, ()) if "syncscope" in op.shape.attributes]
    vendors = _vendors(member) if scoped else []
    found = []
    for op in scoped:
        checkpoint()
        scope = op.shape.value("syncscope") if op.shape.sound else ""
        if (vendor := next((each for each in vendors if not _knows(each, scope)), None)) and not is_host_code(op):
            message = f"the {vendor.name} back end has no sync scope '{scope}'; {_advice(scope, vendor)}"
            found.append(warning(op, Code.SYNC_SCOPE, message, "syncscope"))
    return found


def _vendors(member: Member) -> list[Vendor]:
    """Those of its targets, or else the one whose ops it uses."""
    if member.targets:
        return [vendor for target in member.targets if (vendor := vendor_of(target.chip))]
    used = {need.chips.vendor for need, _ in needs_of(member, None)}
    return list(used) if len(used) == 1 else []


def _knows(vendor: Vendor, scope: str) -> bool:
    if vendor is AMD:
        return scope in ("", "one-as") or scope.removesuffix(_ONE_SPACE) in _SCOPES[AMD]
    return not scope or scope in _SCOPES[vendor]


def _advice(scope: str, vendor: Vendor) -> str:
    if (mended := _mended(scope, vendor)) is None:
        return f"use one of {', '.join(_SCOPES[vendor])}, or none for the whole system"
    return f"did you mean '{mended}'?" if mended else "leave it out to mean the whole system"
