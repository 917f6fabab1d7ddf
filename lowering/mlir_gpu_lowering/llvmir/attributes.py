"""LLVM's attributes as it prints them, with those of parameters and results, and calling conventions."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence

from mlir_gpu_grammar.ir import attributes as a
from mlir_gpu_grammar.ir.interned import joined, quoted
from mlir_gpu_grammar.syntax.form import OpForm

from ..ir import LoweringError
from .context import ModuleContext
from .facts import attribute_rank
from .types import spell

Entry = tuple[str, str]  # an attribute's name and its text

# Those that later versions add or move, each with the attribute of LLVM 22 that it is printed before.
_LATER_RANKS = {
    "flatten": "fn_ret_thunk_extern",
    "nofreeobj": "noimplicitfloat",
    "noipa": "noimplicitfloat",
    "nooutline": "noprofile",
    "dead_on_return": "dereferenceable",
    "denormal_fpenv": "dereferenceable",
}
PARAMETER_ATTRIBUTES = {  # those that MLIR translates, each with the first version that does
    f"llvm.{name}": version
    for version, names in {
        "22": "align alignstack allocalign allocptr byref byval dereferenceable dereferenceable_or_null elementtype "
        "inalloca inreg nest noalias nocapture nofree nonnull noundef preallocated range readnone readonly returned "
        "signext sret writeonly zeroext",
        "2026-08": "dead_on_return dead_on_unwind nofpclass writable",
        "2026-11": "nofreeobj",
    }.items()
    for name in names.split()
}
_CONVENTIONS = {  # where LLVM's keyword is not MLIR's
    **{f"{name}cc": name for name in ("ptx_kernel", "ptx_device", "spir_func", "spir_kernel")},
    **{f"amdgpu_{kind}cc": f"amdgpu_{kind}" for kind in ("kernel", "vs", "gs", "cs", "hs", "ls", "es", "gfx")},
    "ccc": "",
    "cc_10": "ghccc",
    "cc_11": "cc11",
    "aarch64_vectorcallcc": "aarch64_vector_pcs",
    "aarch64_sve_vectorcallcc": "aarch64_sve_vector_pcs",
    "avr_intrcc": "avr_intrcc ",  # LLVM prints the space
    "avr_builtincc": "cc86",
    "msp430_builtincc": "cc94",
    "m68k_intrcc": "cc101",
}
_FLOAT_CLASSES = {  # a name for several bits comes before those for its parts
    "all": 0x3FF,
    "nan": 0x3,
    "snan": 0x1,
    "qnan": 0x2,
    "inf": 0x204,
    "ninf": 0x4,
    "pinf": 0x200,
    "zero": 0x60,
    "nzero": 0x20,
    "pzero": 0x40,
    "sub": 0x90,
    "nsub": 0x10,
    "psub": 0x80,
    "norm": 0x108,
    "nnorm": 0x8,
    "pnorm": 0x100,
}
_ALLOCATION_KINDS = ("alloc", "realloc", "free", "uninitialized", "zeroed", "aligned")
_ACCESSES = ("none", "read", "write", "readwrite")
_LOCATIONS = ("argmem", "inaccessiblemem", "errnomem", "other", "target_mem0", "target_mem1")
_ALL_ONES = 2**32 - 1


def words(*parts: object) -> str:
    """The parts that are not empty, each followed by a space."""
    return "".join(f"{part} " for part in parts if part)


def fast_math(form: OpForm) -> str:
    flags = form.value("fastmathFlags") or ()
    order = ("reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn")
    return "fast " if len(flags) == len(order) else words(*(flag for flag in order if flag in flags))


def calling_convention(module: ModuleContext, form: OpForm) -> str:
    if "rocdl.kernel" in form.attributes or "nvvm.kernel" in form.attributes:
        return "amdgpu_kernel" if "rocdl.kernel" in form.attributes else "ptx_kernel"
    name: str = form.value("CConv") or "ccc"
    if name in ("hhvmcc", "hhvm_ccc"):
        raise LoweringError(f"LLVM has removed the calling convention '{name}'")
    if name == "wasm_emscripten_invokecc" and not module.catalog.since("2026-11"):
        return "cc99"
    return _CONVENTIONS.get(name, name)


def _rank(module: ModuleContext, name: str) -> float | None:
    if name in _LATER_RANKS and module.catalog.since("2026-08"):
        return (attribute_rank(_LATER_RANKS[name]) or 0) - 0.5
    return attribute_rank(name)


def ordered(module: ModuleContext, attributes: Mapping[str, str]) -> str:
    """LLVM's own by their rank, then the strings by name."""

    def key(name: str) -> tuple[bool, float, str]:
        is_string = attributes[name][0] == '"'
        return is_string, 0 if is_string else _rank(module, name) or 0, name

    return " ".join(attributes[name] for name in sorted(attributes, key=key))


def string_attribute(name: str, value: object = "") -> Entry:
    return name, quoted(name) + (f"={quoted(str(value))}" if value != "" else "")


def range_attribute(bounds: a.DialectAttr) -> str:
    type_ = bounds["type"]
    lower, upper = a.wrapped(type_, bounds["lower"]), a.wrapped(type_, bounds["upper"])
    if lower == upper != 0:
        raise LoweringError("LLVM allows a range with equal bounds only as 0, for no value")
    return f"range({spell(type_)} {lower}, {upper})"


def memory_attribute(module: ModuleContext, accesses: Sequence[str]) -> Entry:
    """From the access to each of `_LOCATIONS`."""
    effects = dict(zip(_LOCATIONS, accesses, strict=True))
    other = effects.pop("other")
    if module.catalog.since("2026-08") and effects["target_mem0"] == effects["target_mem1"]:
        effects["target_mem"] = effects.pop("target_mem0")
        del effects["target_mem1"]
    parts = [f"{location}: {access}" for location, access in effects.items() if access != other]
    return "memory", f"memory({joined([other] * (other != 'none' or not parts) + parts)})"


def alignment_attribute(number: int) -> str:
    if number.bit_count() != 1 or not 0 < number <= 2**32:
        raise LoweringError(f"LLVM needs an alignment to be a power of two up to 2^32, not {number}")
    return f"align {number}"


def _stack_alignment(number: int) -> str:
    if number.bit_count() != 1 or number >= 2**32:
        raise LoweringError(f"LLVM needs a stack's alignment to be a power of two below 2^32, not {number}")
    return f"alignstack({number})"


def _float_classes(mask: int) -> str:
    if not 0 < mask <= _FLOAT_CLASSES["all"]:
        raise LoweringError(f"{mask} is not a mask of floating-point classes")
    names = []
    for name, bits in _FLOAT_CLASSES.items():
        if mask & bits == bits:
            names.append(name)
            mask &= ~bits
    return f"nofpclass({' '.join(names)})"


def _allocation_size(number: int) -> str:
    size, count = divmod(number, 2**32)
    return f"allocsize({size})" if count == _ALL_ONES else f"allocsize({size},{count})"


def _allocation_kinds(mask: int) -> str:
    return f"allockind({quoted(','.join(kind for bit, kind in enumerate(_ALLOCATION_KINDS) if mask >> bit & 1))})"


# The attributes that hold a number, as they are printed on a parameter.
_NUMBERED: dict[str, Callable[[int], str]] = {
    "align": alignment_attribute,
    "alignstack": _stack_alignment,
    "allockind": _allocation_kinds,
    "allocsize": _allocation_size,
    "dead_on_return": lambda size: "dead_on_return" if size == 2**64 - 1 else f"dead_on_return({size})",
    "dereferenceable": "dereferenceable({})".format,
    "dereferenceable_or_null": "dereferenceable_or_null({})".format,
    "nofpclass": _float_classes,
    "uwtable": lambda kind: "uwtable(sync)" if kind == 1 else "uwtable",
    "vscale_range": lambda both: "vscale_range({},{})".format(*divmod(both, 2**32)),
}


def listed_attributes(module: ModuleContext, form: OpForm, name: str) -> Iterator[Entry]:
    """From a list of names and of pairs of name and value, such as `passthrough`."""
    for entry in form.value(name) or ():
        parts = entry.value if isinstance(entry, a.ArrayAttr) else (entry, a.string_attr(""))
        texts = [part.value for part in parts if isinstance(part, a.StringAttr)]
        if not len(parts) == len(texts) == 2:
            raise LoweringError(f"each entry of '{name}' must be a string or a pair of strings")
        yield _listed(module, *texts)


def _listed(module: ModuleContext, name: str, value: str) -> Entry:
    if _rank(module, name) is None:
        return string_attribute(name, value)
    if (name in _NUMBERED or name == "memory") != bool(value):
        raise LoweringError(f"the LLVM attribute '{name}' {'takes no' if value else 'needs a'} value")
    if not value:
        return name, name
    try:
        number = int(value, 8 if value[0] == "0" and value.isdigit() else 0)
    except ValueError:
        return string_attribute(name, value)
    if name == "memory":
        return memory_attribute(module, [_ACCESSES[number >> 2 * at & 3] for at in range(len(_LOCATIONS))])
    text = _NUMBERED[name](number % 2**64)
    return name, f"alignstack={number}" if name == "alignstack" else text


def parameter_attributes(module: ModuleContext, form: OpForm, name: str, count: int) -> list[str]:
    """For each parameter or result, from `arg_attrs` or `res_attrs`; each is empty or ends with a space."""
    written = [
        words(ordered(module, dict(_parameter_attributes(module, form, each)))) for each in form.value(name) or ()
    ]
    return (written + [""] * count)[:count]


def known_parameter_attributes(module: ModuleContext, attributes: a.DictionaryAttr) -> dict[str, a.Attribute]:
    """By LLVM's names. MLIR drops the others."""
    return {
        key.removeprefix("llvm."): value
        for key, value in attributes.entries
        if key in PARAMETER_ATTRIBUTES and module.catalog.since(PARAMETER_ATTRIBUTES[key])
    }


def _parameter_attributes(module: ModuleContext, form: OpForm, attributes: a.DictionaryAttr) -> Iterator[Entry]:
    if "nvvm.grid_constant" in attributes.value and form.name == "llvm.func":
        yield string_attribute("nvvm.grid_constant")
    for name, value in known_parameter_attributes(module, attributes).items():
        if name == "nocapture":
            yield "captures", "captures(none)"
        elif isinstance(value, a.TypeAttr):
            module.use_types([value.value])
            yield name, f"{name}({spell(value.value)})"
        elif isinstance(value, a.DialectAttr) and value.name == "llvm.constant_range":
            yield name, range_attribute(value)
        elif name in _NUMBERED and (value is a.UNIT or isinstance(value, a.IntegerAttr)):
            yield name, _NUMBERED[name](value.value % 2**64 if isinstance(value, a.IntegerAttr) else 0)
        elif value is a.UNIT and name != "range":
            yield name, name
        else:
            raise LoweringError(f"'llvm.{name}' cannot have the value {value}")
