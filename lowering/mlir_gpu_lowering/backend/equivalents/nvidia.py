"""Equivalents of NVVM intrinsics: LLVM 22's own form where it has one, and otherwise inline PTX."""

from __future__ import annotations

from ...llvmir.facts import signature_of
from ..calls import Argument
from .table import Replacement, equivalent

_ROUNDINGS = {0: "rz", 1: "rn", 2: "rp", 3: "rm"}
_REDUCTIONS = dict(enumerate(("add", "min", "max", "inc", "dec", "and", "or", "xor")))
_REGISTERS = {"i16": "h", "i32": "r", "i64": "l", "float": "f", "double": "d", "ptr addrspace(6)": "r"}
_AS_INTEGER = {"half": "i16", "bfloat": "i16", "<2 x half>": "i32", "<2 x bfloat>": "i32", "<2 x float>": "i64"}
_PTX_TYPES = {"v2f16": "f16x2", "v2bf16": "bf16x2", "v2f32": "f32x2"}
_NARROW = r"e\dm\dx2|s2f6x2"
_SCALED = ".scaled::n2::ue8m0"


def _register(type_: str) -> str:
    return _REGISTERS.get(type_) or _REGISTERS["i64" if type_.startswith("ptr") else type_]


def _off(*flags: Argument) -> bool:
    return all(flag.number == 0 for flag in flags)


def _statement(new: Replacement, template: str, *arguments: Argument) -> Argument:
    return new.assembly(template, ",".join(_register(each.type) for each in arguments), arguments, "void")


def _computed(new: Replacement, template: str, arguments: list[Argument]) -> Argument:
    """PTX keeps halves and pairs in untyped registers."""
    arguments = [
        new.instruction(bits, f"bitcast {each} to {bits}") if (bits := _AS_INTEGER.get(each.type)) else each
        for each in arguments
    ]
    result = _AS_INTEGER.get(new.result, new.result)
    constraints = ",".join(map(_register, [result, *(each.type for each in arguments)]))
    value = new.assembly(template, f"={constraints}", arguments, result, pure=True)
    return new.instruction(new.result, f"bitcast {value} to {new.result}")


def _operands(first: int, count: int) -> str:
    return ", ".join(f"${number}" for number in range(first, first + count))


# Asynchronous stores


@equivalent(r"nvvm\.st\.async\.(mmio\.)?(gpu|sys)\.i(8|16|32|64)")
def _store_to_global(new: Replacement, mmio: str, scope: str, bits: str) -> Argument:
    address, value, *multimem = new.arguments
    instruction = f"{'' if _off(*multimem) else 'multimem.'}st.async.{mmio}release.{scope}.global.b{bits}"
    if bits != "8":
        return _statement(new, f"{instruction} [$0], $1;", address, value)
    template = f"{{ .reg .b8 byte; cvt.u8.u16 byte, $1; {instruction} [$0], byte; }}"  # LLVM has no 8-bit registers
    return _statement(new, template, address, new.instruction("i16", f"zext {value} to i16"))


@equivalent(r"nvvm\.st\.async\.i(32|64|128)")
def _store_to_cluster(new: Replacement, bits: str) -> Argument:
    address, value, barrier = new.arguments
    instruction = "st.async.shared::cluster.mbarrier::complete_tx::bytes"
    if bits != "128":
        return _statement(new, f"{instruction}.b{bits} [$0], $1, [$2];", address, value, barrier)
    shifted = new.instruction("i128", f"lshr {value}, 64")
    low, high = (new.instruction("i64", f"trunc {each} to i64") for each in (value, shifted))
    return _statement(new, f"{instruction}.v2.b64 [$0], {{$1, $2}}, [$3];", address, low, high, barrier)


# Arithmetic and conversions


@equivalent(r"nvvm\.(?:f(?=add|mul))?(add|mul|fma)(\.rn)?((?:\.(?:oob|ftz|sat|relu))*)\.((?:v2)?(?:b?f16|f32)|f64)")
def _arithmetic(new: Replacement, operation: str, nearest: str, modifiers: str, type_: str) -> Argument:
    arguments = new.arguments if nearest else new.arguments[:-1]
    rounding = "rn" if nearest else _ROUNDINGS[new.arguments[-1].number]  # type: ignore[index]
    instruction, type_ = f"{operation}.{rounding}{modifiers}", _PTX_TYPES.get(type_, type_)
    name = f"nvvm.{instruction}.{ {'f32': 'f', 'f64': 'd'}.get(type_, type_) }"
    if signature_of(f"llvm.{name}"):
        return new.intrinsic(name, arguments)
    return _computed(new, f"{instruction}.{type_} {_operands(0, len(arguments) + 1)};", arguments)


@equivalent(rf"nvvm\.(ff|b?f16x2)\.to\.({_NARROW})\.rn(\.relu)?(\.satfinite)?(\.scale\.n2\.ue8m0)?")
def _narrowing(new: Replacement, source: str, target: str, relu: str, satfinite: str, scaled: str) -> Argument | None:
    arguments = [each for each in new.arguments if each.type != "i1"]
    if not _off(*(each for each in new.arguments if each.type == "i1")):  # which makes a zero positive
        return None
    if signature_of(f"llvm.{(name := f'nvvm.{source}.to.{target}.rn{relu}{satfinite}{scaled}')}"):
        return new.intrinsic(name, arguments)
    instruction = f"cvt.rn.satfinite{relu}{_SCALED * bool(scaled)}.{target}.{'f32' if source == 'ff' else source}"
    inputs = _operands(1, len(arguments))
    if target == "e2m1x2":
        return _computed(new, f"{{ .reg .b8 pair; {instruction} pair, {inputs}; cvt.u16.u8 $0, pair; }}", arguments)
    return _computed(new, f"{instruction} $0, {inputs};", arguments)


@equivalent(rf"nvvm\.({_NARROW})\.to\.bf16x2(\.rn(?:\.relu)?(?:\.satfinite)?)\.scale\.n2\.ue8m0")
def _widening(new: Replacement, source: str, modifiers: str) -> Argument:
    instruction = f"cvt{modifiers}{_SCALED}.bf16x2.{source}"
    if source == "e2m1x2":
        return _computed(new, f"{{ .reg .b8 pair; cvt.u8.u16 pair, $1; {instruction} $0, pair, $2; }}", new.arguments)
    return _computed(new, f"{instruction} $0, $1, $2;", new.arguments)


# Intrinsics that have gained arguments, for features that are off where those are zero


@equivalent(
    r"(nvvm\.ff2b?f16x2\.r[nz].*)",
    r"(nvvm\.mbarrier\..*\.space\.cluster)",
    r"(nvvm\.tcgen05\.(?:dealloc|mma)\..*)",
    r"(nvvm\.cp\.async\.bulk\.(?:tensor\.g2s\..*\dd|global\.to\.shared\.cluster))(?:\.i16)?",
)
def _without_last_arguments(new: Replacement, name: str) -> Argument | None:
    if not (signature := signature_of(f"llvm.{name}")):
        return None
    count = len(signature.parameters)
    return new.intrinsic(name, new.arguments[:count]) if _off(*new.arguments[count:]) else None


@equivalent(r"(nvvm\.cp\.async\.bulk\.global\.to\.shared\.cta)")
def _bulk_load(new: Replacement, name: str) -> Argument | None:
    *addresses_and_size, left, right, hint, hinted, ignores, pattern = new.arguments
    return new.intrinsic(name, [*addresses_and_size, hint, hinted]) if _off(left, right, ignores, pattern) else None


# Intrinsics that LLVM 22 tells apart by name


def _shared(space: str, suffix: str = ".shared") -> str:
    return suffix * (space == "3")


@equivalent(r"nvvm\.mbarrier\.init\.p([03])")
def _initialize(new: Replacement, space: str) -> Argument | None:
    address, count, layout = new.arguments
    return new.intrinsic(f"nvvm.mbarrier.init{_shared(space)}", [address, count]) if _off(layout) else None


@equivalent(r"nvvm\.st\.bulk\.p([03])\.i(32|64)")
def _bulk_store(new: Replacement, space: str, bits: str) -> Argument:
    address, size, value = new.arguments
    size = size if bits == "64" else new.instruction("i64", f"zext {size} to i64")
    return new.intrinsic(f"nvvm.st.bulk{_shared(space, '.shared.cta')}", [address, size, value])


@equivalent(r"nvvm\.tcgen05\.alloc\.(cg[12])\.p([03])")
def _allocate(new: Replacement, group: str, space: str) -> Argument | None:
    address, columns, exclusive = new.arguments
    return new.intrinsic(f"nvvm.tcgen05.alloc{_shared(space)}.{group}", [address, columns]) if _off(exclusive) else None


@equivalent(r"nvvm\.tcgen05\.commit(\.mc)?\.(cg[12])\.p([03])(?:\.i16)?")
def _commit(new: Replacement, multicast: str, group: str, space: str) -> Argument:
    return new.intrinsic(f"nvvm.tcgen05.commit{multicast}{_shared(space)}.{group}", new.arguments)


@equivalent(r"(nvvm\.cp\.async\.bulk\.tensor\.reduce)\.((?:tile|im2col)\.\dd)")
def _reduce(new: Replacement, stem: str, shape: str) -> Argument:
    *operands, kind, hinted = new.arguments
    return new.intrinsic(f"{stem}.{_REDUCTIONS[kind.number]}.{shape}", [*operands, hinted])  # type: ignore[index]


# Tensor memory and matrices


@equivalent(r"nvvm\.tcgen05\.ld\.red\.(32x32b|16x32bx2)\.x(\d+)\.([fi]32)")
def _load_and_reduce(new: Replacement, shape: str, repetitions: str, type_: str) -> Argument:
    count, element, halved = int(repetitions), "float" if type_ == "f32" else "i32", shape != "32x32b"
    address, *offset = new.arguments[: 1 + halved]
    maximum, *flags = new.arguments[1 + halved :]
    modifiers = "".join(name for name, flag in zip((".abs", ".NaN"), flags, strict=False) if flag.number)
    template = (
        f"tcgen05.ld.red.sync.aligned.{shape}.x{count}.{'max' if maximum.number else 'min'}{modifiers}"
        f".{type_.replace('i', 'u')} {{{_operands(0, count)}}}, ${count}, [${count + 1}]"
        f"{''.join(f', {each.value}' for each in offset)};"
    )
    registers = f"{{ {', '.join([element] * (count + 1))} }}"
    loaded = new.assembly(template, f"={_register(element)}," * (count + 1) + "r", [address], registers)
    *lanes, reduced = (new.instruction(element, f"extractvalue {loaded}, {at}") for at in range(count + 1))
    vector = Argument(f"<{count} x {element}>", "poison")
    for at, lane in enumerate(lanes):
        vector = new.instruction(vector.type, f"insertelement {vector}, {lane}, i32 {at}")
    pair = new.instruction(new.result, f"insertvalue {new.result} poison, {vector}, 0")
    return new.instruction(new.result, f"insertvalue {pair}, {reduced}, 1")


@equivalent(r"(nvvm\.tcgen05\.ld\.\w+\.x1)")
def _load_one_register(new: Replacement, name: str) -> Argument:
    return new.instruction(new.result, f"bitcast {new.intrinsic(name, new.arguments, 'i32')} to {new.result}")


@equivalent(r"(nvvm\.tcgen05\.st\.\w+\.x1)")
def _store_one_register(new: Replacement, name: str) -> Argument:
    *place, vector, unpack = new.arguments
    return new.intrinsic(name, [*place, new.instruction("i32", f"bitcast {vector} to i32"), unpack])


@equivalent(r"nvvm\.(movmatrix\.sync\.aligned\.m8n8\.trans\.b16)")
def _transpose(new: Replacement, instruction: str) -> Argument:
    return new.assembly(f"{instruction} $0, $1;", "=r,r", new.arguments)
