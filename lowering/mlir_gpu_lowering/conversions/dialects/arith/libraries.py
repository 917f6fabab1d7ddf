"""Calls into the vendors' math libraries: NVIDIA's libdevice and AMD's ocml."""

from __future__ import annotations

from mlir_gpu_grammar.ir.types import BF16, F16, F32, F64, I1, I32, FloatType, Type, element_of

from ....ir import LoweringError, Op, Value
from ...converter import Converter
from ...unrolling import by_element
from .elementwise import as_op


def _math(names: str) -> dict[str, str]:
    return {f"math.{name}": name for name in names.split()}


_WITHOUT_INTRINSIC = _math("acosh asinh atanh cbrt erf erfc")
_LOGARITHMS = _math("exp exp2 log log2 log10")  # AMD's back end has these for f32
_COMMON = _WITHOUT_INTRINSIC | _LOGARITHMS | _math("cos sin expm1 log1p") | {"math.powf": "pow", "arith.remf": "fmod"}
_TRIGONOMETRY = _math("acos asin atan atan2 cosh sinh tan tanh")
# By vendor: what its back end cannot make of an intrinsic, and what upstream's GPU passes give to its library.
_NEEDED = {
    "amd": _COMMON | _TRIGONOMETRY | {"math.fpowi": "pown"},
    "nvidia": _COMMON | _TRIGONOMETRY | {"math.fpowi": "powi"},
}
_ON_DEVICE = {
    "amd": _COMMON | _math("ceil floor"),
    "nvidia": _NEEDED["nvidia"]
    | _math("ceil floor round copysign fma rsqrt sqrt sincos isnan isinf isfinite")
    | {"math.absf": "fabs", "math.roundeven": "rint", "arith.maxnumf": "fmax", "arith.minnumf": "fmin"},
}
_NOT_OCML_IN_F32 = _math("exp expm1 log log1p")
_IRREGULAR = {"isnan": "isnand", "isinf": "isinfd", "isfinite": "isfinited", "isfinitef": "finitef"}
_APPROXIMATED = ("cos", "sin", "sincos", "tan", "exp", "log", "log2", "log10", "pow")  # libdevice's, for f32


def library_function(converter: Converter, op: Op, element: Type) -> tuple[str, Type] | None:
    """The one to call for this op, if any, and the float type that it works in.

    LLVM IR has the calls that upstream makes. Assembly has only those that it needs, since no library is linked in.
    """
    vendor, assembly = converter.module.vendor, converter.module.for_assembly
    names = _NEEDED[vendor] if assembly else _ON_DEVICE[vendor] if converter.on_device else _WITHOUT_INTRINSIC
    if not (name := names.get(op.name)) or element not in (F16, BF16, F32, F64) or op.form.value("roundingmode"):
        return None
    if vendor == "amd":
        working = F32 if element is BF16 else element
        native = working is F32 and op.name in (_LOGARITHMS if assembly else _NOT_OCML_IN_F32)
        return None if native else (f"__ocml_{name}_{working}", working)
    if element is not F64:
        fast = name in _APPROXIMATED and {"afn", "fast"} & set(op.form.value("fastmath") or ())
        name = f"fast_{name}f" if fast else f"{name}f"
    return f"__nv_{_IRREGULAR.get(name, name)}", F64 if element is F64 else F32


def float_cast(converter: Converter, value: Value, type_: Type) -> Value:
    if value.type is type_:
        return value
    return converter.op("llvm.fpext" if type_ is F32 else "llvm.fptrunc", value, type=type_)


def library_call(converter: Converter, op: Op, type_: Type, *operands: Value) -> Value | None:
    """One for each element. None if the op is not for the library."""
    if not (function := library_function(converter, op, element_of(operands[0].source_type))):
        return None
    name, working = function

    def call(element: Type, *scalars: Value) -> Value:
        arguments = [float_cast(converter, v, working) if isinstance(v.type, FloatType) else v for v in scalars]
        if element is I1:
            return converter.compare("ne", converter.call(name, arguments, [I32])[0], converter.constant(I32, 0))
        return float_cast(converter, converter.call(name, arguments, [working])[0], element)

    return by_element(converter, type_, operands, call)


def call_or_op(target: str | None, converter: Converter, op: Op, type_: Type, *operands: Value) -> Value:
    """The library's function where it is used, else the llvm op `target`."""
    if called := library_call(converter, op, type_, *operands):
        return called
    if not target:
        raise LoweringError(f"neither LLVM nor the GPU's math library has it for '{element_of(type_)}'")
    return as_op(target, converter, op, type_, *operands)
