"""The attributes of functions, calls and their parameters."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from mlir_gpu_grammar.catalog import dialect_of
from mlir_gpu_grammar.ir import attributes as a
from mlir_gpu_grammar.ir.interned import joined, quoted
from mlir_gpu_grammar.syntax.form import OpForm

from ..ir import LoweringError
from .context import ModuleContext
from .facts import attribute_rank
from .types import spell

Attributes = dict[str, str]  # each one's text, by its name

_FLAGS = {
    "convergent": "convergent",
    "no_inline": "noinline",
    "always_inline": "alwaysinline",
    "inline_hint": "inlinehint",
    "no_unwind": "nounwind",
    "will_return": "willreturn",
    "optimize_none": "optnone",
}
_STRINGS = {
    name: name.replace("_", "-")
    for name in (
        *("target_cpu", "tune_cpu", "reciprocal_estimates", "prefer_vector_width", "frame_pointer", "fp_contract"),
        *("no_infs_fp_math", "no_nans_fp_math", "no_signed_zeros_fp_math", "denormal_fp_math", "denormal_fp_math_f32"),
        *("instrument_function_entry", "instrument_function_exit"),
    )
}
_NVVM_STRINGS = {
    **{f"nvvm.{name}": f"nvvm.{name}" for name in ("maxntid", "reqntid", "cluster_dim", "minctasm", "maxnreg")},
    "nvvm.cluster_max_blocks": "nvvm.maxclusterrank",
}
_MEMORY_LOCATIONS = {
    "argMem": "argmem",
    "inaccessibleMem": "inaccessiblemem",
    "errnoMem": "errnomem",
    "targetMem0": "target_mem0",
    "targetMem1": "target_mem1",
}
_CONVENTIONS = {
    **{f"{name}cc": name for name in ("ptx_kernel", "ptx_device", "spir_func", "spir_kernel", "amdgpu_kernel")},
    **{f"amdgpu_{stage}cc": f"amdgpu_{stage}" for stage in ("vs", "gs", "cs", "hs", "ls", "es", "gfx")},
    **{
        name: name
        for name in ("fastcc", "coldcc", "anyregcc", "preserve_mostcc", "preserve_allcc", "swiftcc", "tailcc")
    },
    "cc_10": "ghccc",
    "ccc": "",
}


def words(*parts: object) -> str:
    """The parts that are not empty, each followed by a space."""
    return "".join(f"{part} " for part in parts if part)


def fast_math(form: OpForm) -> str:
    flags = form.value("fastmathFlags") or ()
    order = ("reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn")
    return "fast " if len(flags) == len(order) else words(*(flag for flag in order if flag in flags))


def calling_convention(module: ModuleContext, form: OpForm) -> str:
    if "nvvm.kernel" in form.attributes or "rocdl.kernel" in form.attributes:
        return "ptx_kernel" if "nvvm.kernel" in form.attributes else "amdgpu_kernel"
    name = form.value("CConv") or "ccc"
    return _CONVENTIONS.get(name, f"cc{module.catalog.enum('llvm.CConv').cases[name]}")


def ordered(attributes: Attributes) -> str:
    """LLVM's own by their rank, then the strings by name."""
    return " ".join(
        attributes[name]
        for name in sorted(attributes, key=lambda n: (attributes[n][0] == '"', attribute_rank(n) or 0, n))
    )


def _string(name: str, value: object = "") -> tuple[str, str]:
    return name, quoted(name) + (f"={quoted(str(value))}" if value != "" else "")


def function_attributes(form: OpForm, elsewhere: Iterable[str]) -> str:
    """Of a function or a call. `elsewhere` names those that the caller writes itself."""
    found: Attributes = (
        {"uniform-work-group-size": '"uniform-work-group-size"="true"'} if "rocdl.kernel" in form.attributes else {}
    )
    if found:
        found.update([_string("amdgpu-flat-work-group-size", "1,256")])
    for name in sorted(form.attributes.keys() - set(elsewhere)):
        found.update(_function_attribute(form, name))
    return ordered(found)


def _function_attribute(form: OpForm, name: str) -> Iterator[tuple[str, str]]:
    value = form.value(name)
    text = ",".join(map(str, value)) if isinstance(value, tuple) else value
    if name in _FLAGS:
        yield _FLAGS[name], _FLAGS[name]
    elif name in _STRINGS:
        yield _string(_STRINGS[name], form.attributes[name] if form.attributes[name] in (a.TRUE, a.FALSE) else value)
    elif name in _NVVM_STRINGS:
        yield _string(_NVVM_STRINGS[name], text)
    elif name in _OTHERS:
        yield from _OTHERS[name](value)
    elif (form.spec and name in form.spec.attributes) or ("." in name and dialect_of(name) in ("nvvm", "rocdl")):
        raise LoweringError(f"mlir-gpu has no lowering for its attribute '{name}'")


def _passthrough(entries: Sequence[a.Attribute]) -> Iterator[tuple[str, str]]:
    for entry in entries:
        parts = entry.value if isinstance(entry, a.ArrayAttr) else (entry, a.string_attr(""))
        if len(parts) != 2 or not all(isinstance(part, a.StringAttr) for part in parts):
            raise LoweringError("each entry of 'passthrough' must be a string or a pair of strings")
        name, value = (part.value for part in parts if isinstance(part, a.StringAttr))
        yield _string(name, value) if attribute_rank(name) is None else (name, _passed_through(name, value))


def _passed_through(name: str, value: str) -> str:
    if name == "allocsize":  # two parameter numbers in one; the second may be absent
        size, count = divmod(int(value, 0), 2**32)
        return f"allocsize({size})" if count == 2**32 - 1 else f"allocsize({size},{count})"
    if value and name != "alignstack":
        raise LoweringError(f"mlir-gpu has no lowering for a value of '{name}' in 'passthrough'")
    return f"{name}={value}" if value else name


def _with_number(name: str, value: object) -> str:
    return f"align {value}" if name == "align" else f"{name}({value})"


def _memory(effects: a.DialectAttr) -> Iterator[tuple[str, str]]:
    other = effects["other"]
    parts = [f"{spelled}: {effects[name]}" for name, spelled in _MEMORY_LOCATIONS.items() if effects[name] != other]
    yield "memory", f"memory({joined([other] * (other != 'none' or not parts) + parts)})"


_OTHERS: dict[str, Callable[..., Iterable[tuple[str, str]]]] = {
    "passthrough": _passthrough,
    "memory_effects": _memory,
    "nvvm.kernel": lambda _: (),
    "rocdl.kernel": lambda _: (),
    "nvvm.blocksareclusters": lambda _: [_string("nvvm.blocksareclusters")],
    "rocdl.flat_work_group_size": lambda sizes: [_string("amdgpu-flat-work-group-size", sizes)],
    "rocdl.max_flat_work_group_size": lambda size: [_string("amdgpu-flat-work-group-size", f"1,{size}")],
    "rocdl.waves_per_eu": lambda waves: [_string("amdgpu-waves-per-eu", waves)],
}


def range_attribute(bounds: a.DialectAttr) -> str:
    type_ = bounds["type"]
    return f"range({spell(type_)} {a.wrapped(type_, bounds['lower'])}, {a.wrapped(type_, bounds['upper'])})"


def parameter_attributes(module: ModuleContext, form: OpForm, name: str, count: int) -> list[str]:
    """For each parameter or result, from `arg_attrs` or `res_attrs`; each is empty or ends with a space."""
    dictionaries = form.value(name) or [a.DictionaryAttr(())] * count
    return [words(ordered(dict(_parameter_attributes(module, each.value)))) for each in dictionaries]


def _parameter_attributes(module: ModuleContext, attributes: Mapping[str, a.Attribute]) -> Iterator[tuple[str, str]]:
    for key, value in attributes.items():
        dialect, _, name = key.partition(".")
        if key == "nvvm.grid_constant":
            yield _string(key)
        elif key == "llvm.nocapture":
            yield "captures", "captures(none)"
        elif dialect != "llvm" or attribute_rank(name) is None:
            continue
        elif isinstance(value, a.TypeAttr):
            module.use_types([value.value])
            yield name, f"{name}({spell(value.value)})"
        elif isinstance(value, a.DialectAttr):
            yield name, range_attribute(value)
        else:
            yield name, _with_number(name, value.value) if isinstance(value, a.IntegerAttr) else name
