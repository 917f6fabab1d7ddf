"""The attributes and metadata that an `llvm.func` or a call gives to the whole function or call."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from mlir_gpu_grammar.ir import attributes as a
from mlir_gpu_grammar.ir.interned import joined
from mlir_gpu_grammar.syntax.form import OpForm

from ..ir import LoweringError
from .attributes import Entry, listed_attributes, memory_attribute, ordered, string_attribute
from .context import ModuleContext
from .metadata import metadata_operand, metadata_string
from .types import spell
from .validity import check_function_attributes
from .values import i32, i64

Rule = Callable[[ModuleContext, Any], Iterable[Entry]]  # from the MLIR attribute's plain value

_FLAT_SIZE, _UNIFORM_SIZE = "amdgpu-flat-work-group-size", "uniform-work-group-size"


def _flag(name: str) -> Rule:
    return lambda _module, _value: [(name, name)]


def _string(name: str, text: Callable[[Any], object] = str) -> Rule:
    return lambda _module, value: [string_attribute(name, text(value))]


def _marker(name: str) -> Rule:
    return lambda _module, _value: [string_attribute(name)]


def _boolean(value: object) -> str:
    return "true" if value else "false"


def _commas(values: Iterable[object]) -> str:
    return ",".join(map(str, values))


def _memory(module: ModuleContext, effects: a.DialectAttr) -> Iterator[Entry]:
    locations = ("argMem", "inaccessibleMem", "errnoMem", "other", "targetMem0", "targetMem1")
    yield memory_attribute(module, [effects[location] for location in locations])


def _denormals(_module: ModuleContext, modes: a.DialectAttr) -> Iterator[Entry]:
    default, floats = (
        "|".join(dict.fromkeys([modes[f"{kind}_output_mode"], modes[f"{kind}_input_mode"]]))
        for kind in ("default", "float")
    )
    parts = [default] * (default != "ieee" or floats == default) + [f"float: {floats}"] * (floats != default)
    yield "denormal_fpenv", f"denormal_fpenv({joined(parts)})"


def _no_builtins(_module: ModuleContext, names: Sequence[a.Attribute]) -> list[Entry]:
    each = [string_attribute(f"no-builtin-{name.value}") for name in names if isinstance(name, a.StringAttr)]
    return each if names else [string_attribute("no-builtins")]


def _defaults(_module: ModuleContext, attributes: Mapping[str, a.Attribute]) -> Iterator[Entry]:
    for name, value in attributes.items():
        if isinstance(value, a.StringAttr | a.UnitAttr):
            yield string_attribute(name, value.value if isinstance(value, a.StringAttr) else "")


def _unwind_table(_module: ModuleContext, kind: str) -> list[Entry]:
    return [] if kind == "none" else [("uwtable", "uwtable(sync)" if kind == "sync" else "uwtable")]


def _vscale_range(_module: ModuleContext, bounds: a.DialectAttr) -> Iterator[Entry]:
    yield "vscale_range", f"vscale_range({bounds['minRange'].value},{bounds['maxRange'].value})"


def _hyphenated(names: str, rule: Callable[[str], Rule] = _string) -> dict[str, Rule]:
    return {name: rule(name.replace("_", "-")) for name in names.split()}


# In the order that MLIR applies them, since a later one replaces an earlier one of the same name.
_OF_SIGNATURES: dict[str, Rule] = {
    **{
        name: _flag(name.replace("_", ""))
        for name in (
            *("always_inline", "builtin", "cold", "convergent", "hot", "inline_hint", "minsize", "no_inline"),
            *("no_unwind", "nobuiltin", "nocallback", "noduplicate", "noreturn", "optsize", "will_return"),
        )
    },
    "optimize_none": _flag("optnone"),
    "returns_twice": _flag("returns_twice"),
    "no_caller_saved_registers": _marker("no_caller_saved_registers"),
    **_hyphenated("save_reg_params uniform_work_group_size", _marker),
    **_hyphenated("frame_pointer modular_format trap_func_name zero_call_used_regs"),
    "target_features": _string("target-features", lambda features: _commas(each.value for each in features or ())),
    "uwtable_kind": _unwind_table,
    "nobuiltins": _no_builtins,
    "default_func_attrs": _defaults,
    "allocsize": lambda _module, numbers: [("allocsize", f"allocsize({_commas(numbers[:2])})")] if numbers else [],
    "memory_effects": _memory,
    "denormal_fpenv": _denormals,
}
_OF_DEFINITIONS: dict[str, Rule] = {  # a declaration loses these
    **_hyphenated("target_cpu tune_cpu reciprocal_estimates prefer_vector_width fp_contract"),
    **_hyphenated("denormal_fp_math denormal_fp_math_f32 instrument_function_entry instrument_function_exit"),
    **_hyphenated("no_infs_fp_math no_nans_fp_math no_signed_zeros_fp_math", lambda name: _string(name, _boolean)),
    **_hyphenated("sample_profile_suffix_elision_policy"),
    **_hyphenated("use_sample_profile", _marker),
    "disable_tail_calls": _string("disable-tail-calls", _boolean),
    "vscale_range": _vscale_range,
}
_ARM_STATES = (  # of each group, a definition keeps the first that it has
    {
        "arm_streaming": "aarch64_pstate_sm_enabled",
        "arm_locally_streaming": "aarch64_pstate_sm_body",
        "arm_streaming_compatible": "aarch64_pstate_sm_compatible",
    },
    {f"arm_{state}_za": f"aarch64_{state}_za" for state in ("new", "in", "out", "inout", "preserves")},
)
# Each with the kind of value that MLIR insists on.
_OF_KERNELS: dict[str, tuple[type[a.Attribute], Rule]] = {
    **{
        name: (a.DenseArrayAttr, _string(name, _commas))
        for name in ("nvvm.cluster_dim", "nvvm.maxntid", "nvvm.reqntid")
    },
    **{
        f"nvvm.{name}": (a.IntegerAttr, _string(f"nvvm.{spelled}", lambda count: count % 2**64))
        for name, spelled in (("cluster_max_blocks", "maxclusterrank"), ("maxnreg",) * 2, ("minctasm",) * 2)
    },
    "nvvm.blocksareclusters": (a.Attribute, _marker("nvvm.blocksareclusters")),
    "rocdl.flat_work_group_size": (a.StringAttr, _string(_FLAT_SIZE)),
    "rocdl.max_flat_work_group_size": (a.IntegerAttr, _string(_FLAT_SIZE, "1,{}".format)),
    "rocdl.unsafe_fp_atomics": (a.IntegerAttr, _string("amdgpu-unsafe-fp-atomics", _boolean)),
    "rocdl.uniform_work_group_size": (a.IntegerAttr, _string(_UNIFORM_SIZE, _boolean)),
    "rocdl.waves_per_eu": (a.IntegerAttr, _string("amdgpu-waves-per-eu")),
    "rocdl.reqd_work_group_size": (a.DenseArrayAttr, lambda _module, _sizes: ()),
}
_KINDS = {a.StringAttr: "a string", a.IntegerAttr: "an integer or a boolean", a.DenseArrayAttr: "an array of i32"}
ROCDL_FUNCTION_ATTRIBUTES = frozenset(name for name in _OF_KERNELS if name.startswith("rocdl."))


def _declares(form: OpForm, name: str) -> bool:
    """An attribute that this version's op does not declare is only a note, which MLIR drops."""
    return form.spec is not None and name in form.spec.attributes


def _apply(module: ModuleContext, form: OpForm, rules: Mapping[str, Rule]) -> Iterator[Entry]:
    for name, rule in rules.items():
        if name in form.attributes and _declares(form, name):
            yield from rule(module, form.value(name))


def call_attributes(module: ModuleContext, form: OpForm) -> str:
    """The reference to their group, with a leading space, or empty."""
    return module.attribute_group(ordered(module, dict(_apply(module, form, _OF_SIGNATURES))))


def function_attributes(module: ModuleContext, form: OpForm, is_definition: bool) -> str:
    """As `call_attributes`."""
    found = dict(_apply(module, form, _OF_SIGNATURES))
    found.update(listed_attributes(module, form, "passthrough"))
    if is_definition:
        found.update(_apply(module, form, _OF_DEFINITIONS))
        for states in _ARM_STATES:
            found.update([string_attribute(states[name]) for name in states if name in form.attributes][:1])
    for name, (kind, rule) in _OF_KERNELS.items():
        if name in form.attributes:
            if not isinstance(form.attributes[name], kind):
                raise LoweringError(f"'{name}' must be {_KINDS[kind]}")
            found.update(rule(module, form.value(name)))
    _complete_work_groups(module, form, found)
    check_function_attributes(found, form.value("function_type"))
    return module.attribute_group(ordered(module, found))


def _complete_work_groups(module: ModuleContext, form: OpForm, found: dict[str, str]) -> None:
    later = module.catalog.since("2026-08")
    uniform = string_attribute(_UNIFORM_SIZE, "" if later else "true")
    if "rocdl.kernel" in form.attributes:
        found.setdefault(*string_attribute(_FLAT_SIZE, "1,256"))
        found.setdefault(*uniform)
    if later and "rocdl.uniform_work_group_size" in form.attributes:
        del found[_UNIFORM_SIZE]
        found.update([uniform] if form.value("rocdl.uniform_work_group_size") else [])
    if later and "rocdl.reqd_work_group_size" in form.attributes:
        found.update([string_attribute(_FLAT_SIZE, _required_flat_size(form))])


def _required_flat_size(form: OpForm) -> str:
    sizes = form.value("rocdl.reqd_work_group_size")
    if len(sizes) != 3 or min(sizes) <= 0:
        raise LoweringError("'rocdl.reqd_work_group_size' must hold three positive sizes")
    flat = f"{math.prod(sizes)},{math.prod(sizes)}"
    if form.value("rocdl.flat_work_group_size") not in (None, flat):
        raise LoweringError(f"'rocdl.flat_work_group_size' must be \"{flat}\" to match 'rocdl.reqd_work_group_size'")
    if "rocdl.max_flat_work_group_size" in form.attributes:
        raise LoweringError("'rocdl.max_flat_work_group_size' cannot be used with 'rocdl.reqd_work_group_size'")
    return flat


def function_metadata(module: ModuleContext, form: OpForm) -> list[tuple[str, str]]:
    """Each attachment's kind and node."""
    found = {}
    if hint := form.value("vec_type_hint"):
        module.use_types([hint["hint"].value])
        found["vec_type_hint"] = module.node(f"{spell(hint['hint'].value)} undef", i32(bool(hint["is_signed"])))
    for name in ("work_group_size_hint", "reqd_work_group_size", "rocdl.reqd_work_group_size"):
        if name in form.attributes:
            found[name.removeprefix("rocdl.")] = module.node(*map(i32, form.value(name)))
    if "intel_reqd_sub_group_size" in form.attributes:
        found["intel_reqd_sub_group_size"] = module.node(i32(form.value("intel_reqd_sub_group_size")))
    if "function_entry_count" in form.attributes:
        found["prof"] = _entry_count(module, form.attributes["function_entry_count"])
    listed = (_declares(form, "function_metadata") and form.value("function_metadata")) or ()
    return [*found.items(), *((each["metadataName"].value, metadata_operand(module, each["node"])) for each in listed)]


def _entry_count(module: ModuleContext, count: Any) -> str:
    if isinstance(count, a.IntegerAttr):
        return module.node(metadata_string("function_entry_count"), i64(count.value))
    kind = metadata_string("synthetic_" * (count["count_type"] == "synthetic") + "function_entry_count")
    imports = sorted({each % 2**64 for each in count["imports"] or ()})
    return module.node(kind, i64(count["entry_count"]), *map(i64, imports))
