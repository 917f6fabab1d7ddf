"""Which intrinsic a written name stands for."""

from __future__ import annotations

import re

from mlir_gpu_grammar.catalog import VERSIONS

from .facts import names_in, on_record, signature_of

VENDOR_PREFIXES = ("llvm.nvvm.", "llvm.amdgcn.")
OTHER_TARGET = r"llvm\.(?:aarch64|arm|bpf|dx|hexagon|loongarch|mips|ppc|r600|riscv|s390|spv|ve|wasm|x86|xcore)\."

_MANGLING = re.compile(r"\.(?:(?:nx)?v\d+|a\d+)*(?:[ifpb]\d+|bf16|sl?_.*)(?:\..*)?")
# The families of NVIDIA's intrinsics that later versions leave as they are.
_SETTLED = (
    r"llvm\.nvvm\.(?:read\.ptx|shfl|vote|match|bar|barrier|redux|activemask|elect|membar|nanosleep|wmma|ldmatrix"
    r"|stmatrix|cp\.async\.(?:c[ag]|wait|commit)|wgmma|setmaxnreg|rcp|rsqrt|sqrt|div|prmt)\b"
)
_RETIRED = (
    r"llvm\.nvvm\.(?:brev(?:32|64)|(?:clz|popc)\.(?:i|ll)|(?:max|min)\.u?(?:s|i|ll)|abs\.(?:i|ll|bf16|bf16x2)|h2f"
    r"|(?:fabs|ex2\.approx)\.(?:f|ftz\.f|d|f16x2)|swap\.lo\.hi\.b64|bitcast\.(?:f2i|i2f|ll2d|d2ll)"
    r"|rotate\.(?:b32|b64|right\.b64)|atomic\.load\.(?:add\.f(?:32|64)|(?:inc|dec)\.32)\.p.*|ldg\.global\.[ifp]\..*"
    r"|ptr\.(?:gen\.to\.\w+|\w+\.to\.gen).*|barrier0(?:\.(?:popc|and|or))?|barrier(?:\.n|\.sync|\.sync\.cnt)?|bar\.sync)"
    r"|llvm\.amdgcn\.(?:alignbit|ldexp\..*|atomic\.(?:inc|dec|cond\.sub|csub).*"
    r"|(?:ds|global\.atomic|flat\.atomic)\.(?:fadd|fmin|fmax|csub).*)"
)
_RETYPED = (
    r"llvm\.nvvm\.(?:.*\.bf16(?:x2)?$|mapa\.shared\.cluster|cp\.async\.bulk\.(?:tensor\.g2s|.*\.cluster$))"
    r"|llvm\.amdgcn\.(?:s?wmmac?\.\w+\.16x16x(?:4|32|64|128)\.(?:iu8|f32|b?f16)\b|(?:wait\.)?asyncmark)"
)


def unmangled(given: str, version: str) -> str | None:
    """The intrinsic whose name it is, or starts with where overloaded types follow."""
    name, names = given, names_in(version)
    while name not in names and "." in name:
        name = name.rpartition(".")[0]
    if name == given or name not in names:
        return name if name in names else None
    signature = signature_of(name, version)
    if signature and "any" in signature.results + signature.parameters:
        return name  # LLVM takes whatever follows for mangling
    may_be_overloaded = not (signature and is_settled(name, version))
    return name if may_be_overloaded and _MANGLING.fullmatch(given, len(name)) else None


def is_settled(name: str, version: str) -> bool:
    """Whether a call that does not fit the signature on record is surely wrong."""
    return on_record(name, version) or bool(re.match(_SETTLED, name))


def is_retired(given: str, version: str) -> bool:
    """Whether LLVM replaces a function of this name as it reads a module. `llvm.call_intrinsic` cannot name one."""
    earlier = VERSIONS[: VERSIONS.index(version)]
    return bool(re.fullmatch(_RETIRED, given)) or any(unmangled(given, each) for each in earlier)


def is_retyped(name: str) -> bool:
    """Whether LLVM also reads declarations with an earlier signature of it."""
    return bool(re.match(_RETYPED, name))
