"""The calls to compile: those that the ops' instances make, and one of each intrinsic with the types that matter."""

from __future__ import annotations

import re
import runpy
from collections.abc import Iterator, Sequence
from pathlib import Path

from mlir_gpu_grammar.catalog import VERSIONS
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_lowering.backend.calls import Argument, Call
from mlir_gpu_lowering.llvmir.facts import Signature, intrinsic_names, signature_of

_INSTANCES = Path(__file__).parents[2] / "tests" / "lowering" / "instances"
# Textures and images, which are half of all intrinsics and which no op stands for.
_LEFT_OUT = re.compile(r"llvm\.(?:nvvm\.(?:tex|tld4|suld|sust)|amdgcn\.image)\.")
_FLOATS = "f16 bf16 f32 f64"
_BUFFER = r"amdgcn\.(?:raw|struct)\.(?:ptr\.)?buffer\."
# The overloaded types to try, as they are mangled. The first pattern that matches counts.
_OVERLOADS = {
    r"amdgcn\.(?:ballot|inverse\.ballot)": "i32 i64",
    r"amdgcn\.(?:rcp|rsq|sqrt|sin|cos|exp2|log|tanh|fmed3|fract)": _FLOATS,
    _BUFFER + r"atomic\.fadd": "f32 f64 v2f16 v2bf16",
    _BUFFER + r"atomic\.fm(?:in|ax)": "f32 f64",
    _BUFFER + r"atomic\..*": "i32 i64",
    r"amdgcn\.(?:global|ds)\.load\.tr\.b64": "i32 v2i32",
    r"amdgcn\.(?:global|ds)\.load\.tr\.b128": "v4i16 v4f16 v4bf16 v8i16 v8f16 v8bf16",
    r"amdgcn\.(?:update|mov)\.dpp": "i32 i64 f32 f64",
    r"amdgcn\.load\.to\.lds": "p1 p7",
    r"amdgcn\.wmma\.f32\.16x16x16\.f16": "v8f32.v16f16 v4f32.v16f16 v8f32.v8f16 v4f32.v4f16",
    r"amdgcn\.wmma\.f32\.16x16x16\.bf16": "v8f32.v16i16 v4f32.v16i16 v8f32.v8i16 v4f32.v4i16",
    r"amdgcn\.wmma\.f16\.16x16x16\.f16.*": "v16f16.v16f16 v8f16.v16f16 v8f16.v8f16 v4f16.v4f16",
    r"amdgcn\.wmma\.bf16\.16x16x16\.bf16.*": "v16i16.v16i16 v8i16.v16i16 v8i16.v8i16 v4i16.v4i16",
    r"amdgcn\.wmma\.i32\.16x16x16\.iu8": "v8i32.v4i32 v4i32.v4i32 v8i32.v2i32 v4i32.i32",
    r"amdgcn\.wmma\.i32\.16x16x16\.iu4": "v8i32.v2i32 v4i32.v2i32 v8i32.i32 v4i32.i32",
    r"amdgcn\.wmma\.i32\.16x16x32\.iu4": "v8i32.v2i32 v4i32.i32",
    r"amdgcn\.wmma\.f32\.16x16x16\..*8": "v8f32.v2i32 v4f32.i32",
    r"amdgcn\.swmmac\.f32\.16x16x32\.f16": "v4f32.v4f16.v8f16.i32",
    r"amdgcn\.swmmac\.f32\.16x16x32\.bf16": "v4f32.v4i16.v8i16.i32",
    r"amdgcn\.swmmac\.f16\.16x16x32\.f16": "v4f16.v4f16.v8f16.i32",
    r"amdgcn\.swmmac\.bf16\.16x16x32\.bf16": "v4i16.v4i16.v8i16.i32",
    r"amdgcn\.swmmac\.i32\.16x16x(?:32\.iu8|64\.iu4)": "v4i32.i32.v2i32.i32",
    r"amdgcn\.swmmac\.i32\.16x16x32\.iu4": "v4i32.i32.i32.i32",
    r"amdgcn\.swmmac\.f32\.16x16x32\..*8": "v4f32.i32.v2i32.i32",
    r"amdgcn\.swmmac\.bf16f32\..*": "v8f32.v16bf16.v32bf16.i16 v8f32.v16bf16.v32bf16.i32",
    r"amdgcn\.(?:cluster\.load|.*\.monitor)\.b64": "v2i32",
    r"amdgcn\.(?:cluster\.load|.*\.monitor)\.b128": "v4i32",
    r"amdgcn\.ds\.(?:append|consume)": "p3",
    r"amdgcn\.trig\.preop": "f64",
    r"amdgcn\.wave\.reduce\.f.*": "f32",
    r"nvvm\.(?:ex2\.approx|fabs).*": "f32 f64 f16 v2f16 bf16 v2bf16",
}
_USUAL_TYPES = {"float": "f32", "pointer": "p0", "vector": "v4i32"}
_SCALARS = {"f16": "half", "bf16": "bfloat", "f32": "float", "f64": "double", "p0": "ptr"}
# Immediates that decide which chips have a call: which of its constant parameters, and the values to try. The first
# value rules out no chip.
_IMMEDIATES: dict[str, tuple[int, Sequence[int]]] = {
    r"nvvm\.cp\.async\.bulk\.tensor\.g2s\.(?!cta).*": (-1, (0, 1, 2)),
    r"nvvm\.tcgen05\.mma\.(?!.*(?:block_scale|scale_d)).*": (0, (0, 3)),
    r"nvvm\.tensormap\.replace\.elemtype": (-1, (0, 13, 14, 15)),
    r"nvvm\.tensormap\.replace\.swizzle\.mode": (-1, (0, 4)),
    r"amdgcn\.(?:.*\.)?load\.(?:async\.)?(?:to\.)?lds": (0, (4, 12, 16)),
    _BUFFER + r"atomic\.fadd": (-1, (0,)),
    r"amdgcn\.(?:update|mov)\.dpp": (0, (0, 0x130, 0x134, 0x138, 0x13C, 0x142, 0x143, *range(0x150, 0x170))),
}


def functions(version: str) -> Iterator[tuple[str, list[str]]]:
    """Each op's name, and the functions with an instance of it that the lowering's tests use."""
    for path in sorted(_INSTANCES.glob("*.py")):
        yield from runpy.run_path(str(path))["instances"](version).items()


def ops() -> Iterator[Operation]:
    """Those instances, for every version."""
    for version in VERSIONS:
        for name, texts in functions(version):
            body = Document("\n".join(texts), version).sections[0].body
            yield from (op for op in body.walk() if isinstance(op, Operation) and op.name == name)


def intrinsic_calls() -> Iterator[Call]:
    for name in intrinsic_names():
        signature = signature_of(name)
        if signature and name.startswith(("llvm.nvvm.", "llvm.amdgcn.")) and not _LEFT_OUT.match(name):
            slots = zip(signature.results + signature.parameters, signature.details, strict=True)
            usual = [_USUAL_TYPES.get(kind, "i32") for slot, kind in slots if slot == "any"]
            listed = next((types for key, types in _OVERLOADS.items() if re.fullmatch(key, name[5:])), "")
            choices = [each.split(".") for each in listed.split() if each.count(".") + 1 == len(usual)]
            yield from (_call(name, signature, overloads) for overloads in choices or [usual])


def stem_of(call: Call) -> str:
    """The intrinsic's name without its mangled types, as far as some version has it on record."""
    parts = call.callee[1:].split(".")
    names = (".".join(parts[:count]) for count in range(len(parts), 2, -1))
    for name in names:
        signature = signature_of(name, VERSIONS[-1])
        if signature and (name == call.callee[1:] or "any" in signature.results + signature.parameters):
            return name
    return call.callee[1:]


def with_each_immediate(call: Call) -> tuple[int, list[Call]]:
    """The position of the immediate that matters, and the call with each value. Just the call where none does."""
    name = stem_of(call)
    found = next((entry for key, entry in _IMMEDIATES.items() if re.fullmatch(key, name[5:])), None)
    signature = signature_of(name) or signature_of(name, VERSIONS[-1])
    if not found or not signature or len(signature.parameters) != len(call.arguments):
        return 0, [call]
    at = list(signature.constants)[found[0]]
    before, (type_, _), after = call.arguments[:at], call.arguments[at], call.arguments[at + 1 :]
    return at, [call._replace(arguments=(*before, Argument(type_, str(value)), *after)) for value in found[1]]


def _call(name: str, signature: Signature, overloads: Sequence[str]) -> Call:
    spelled = list(map(_spelled, overloads))
    waiting = iter(spelled)
    types = [
        next(waiting) if slot == "any" else spelled[int(detail)] if slot == "_" and detail else slot
        for slot, detail in zip(signature.results + signature.parameters, signature.details, strict=True)
    ]
    results, parameters = types[: len(signature.results)], types[len(signature.results) :]
    lowest = {at: str(allowed[0]) if allowed else "zeroinitializer" for at, allowed in signature.constants.items()}
    arguments = tuple(Argument(type_, lowest.get(at, "%value")) for at, type_ in enumerate(parameters))
    result = f"{{ {', '.join(results)} }}" if len(results) > 1 else next(iter(results), "void")
    return Call(None, result, ".".join([f"@{name}", *overloads]), arguments)


def _spelled(mangled: str) -> str:
    if vector := re.fullmatch(r"v(\d+)(.*)", mangled):
        return f"<{vector[1]} x {_spelled(vector[2])}>"
    return _SCALARS.get(mangled) or re.sub(r"p(\d+)", r"ptr addrspace(\1)", mangled)
