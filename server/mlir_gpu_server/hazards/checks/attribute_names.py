"""Attributes that MLIR accepts and then passes over: misspelt, of the wrong type, or on the wrong op."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

from mlir_gpu_grammar.catalog import VERSIONS, catalog, dialect_of
from mlir_gpu_grammar.dialects.llvm.function_rules import PARAMETER_ATTRIBUTES
from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.ir.attributes import ArrayAttr, Attribute, DenseArrayAttr, DictionaryAttr, IntegerAttr, StringAttr
from mlir_gpu_grammar.ir.types import I1, I32
from mlir_gpu_grammar.pacing import checkpoint
from mlir_gpu_grammar.problems import Code, Problem, Severity
from mlir_gpu_grammar.syntax.shape import Shape
from mlir_gpu_grammar.verify.nodes import Finding

from ...discardable import COUNT, DISCARDABLE, FLAG, FUNCTIONS, MODULES, SIZES, SPAN, Discardable
from ..analysis.shapes import ops_by_shape
from ..program import Member, Module
from ..registry import checks_module

_VENDORS = ("nvvm", "rocdl")
_ON_ARGUMENTS = "nvvm.grid_constant"
_OF_UNKNOWN_USE = ("nvvm.abi_preserve", "nvvm.abi_preserve_control")  # later libraries name them
_BOOKKEEPING = ("operandSegmentSizes", "resultSegmentSizes", "operand_segment_sizes", "result_segment_sizes")
_SLIP = 0.16  # the doubt up to which a name that might be the user's own is taken for a slip

_Complaint = tuple[Code, str, str]  # with its message, and the attribute at fault


@checks_module
def _attributes(module: Module) -> Iterator[Finding]:
    for member in module.members:
        yield from member.fact(_findings)


def _findings(member: Member) -> list[Finding]:
    groups = member.fact(ops_by_shape).items()
    wrong = [(ops, each) for shape, ops in groups if shape.attributes and shape.spec for each in _complaints(shape)]
    return [_warning(op, *complaint) for ops, complaint in wrong for op in ops]


@checks_module
def _module_attributes(module: Module) -> Iterator[Finding]:
    if (op := module.unit.module) and op.shape.spec:
        yield from (_warning(op, *each) for each in _complaints(op.shape))


def _warning(op: Operation, code: Code, message: str, name: str) -> Finding:
    """On the name's own line, which in a long signature is not that of the op."""
    place = re.search(rf'(?<=[{{,\s"]){re.escape(name)}(?="?\s*[=,}}])', op.shape.text)
    return Finding(op, Problem(place.span() if place else op.shape.name_span, code, message, Severity.WARNING))


@lru_cache(4096)
def _complaints(shape: Shape) -> list[_Complaint]:
    checkpoint()
    assert shape.spec
    if shape.opaque:
        return []
    added = [name for name in shape.attributes if name not in shape.spec.attributes and name not in _BOOKKEEPING]
    found = [_misused(shape, name) if name in _known() else _unknown(shape, name) for name in added]
    return [each for each in found if each] + list(_of_arguments(shape))


@cache
def _known() -> dict[str, Discardable]:
    return {name: each for each in DISCARDABLE for name in each.names.split()}


def _place(op_name: str) -> str:
    if op_name in FUNCTIONS:
        return "a function"
    return "a module" if op_name in MODULES else "a global" if op_name.endswith(".global") else "an instruction"


def _misused(shape: Shape, name: str) -> _Complaint | None:
    """Conversions hand attributes on to what an op becomes, so only the kind of place counts."""
    known, value = _known()[name], shape.attributes[name]
    if dialect_of(name) == "llvm" or value.foreign:
        return None
    if (place := _place(known.ops[0])) != _place(shape.name):
        message = f"'{name}' belongs on {place}, and has no effect on '{shape.name}'; move it there"
        return Code.MISPLACED_ATTRIBUTE, message, name
    if wanted := _wanted(known, value):
        return Code.ATTRIBUTE_VALUE, f"'{name}' must be {wanted}; it cannot be translated as it is", name
    if not known.value and isinstance(value, IntegerAttr) and not value.value:
        return Code.ATTRIBUTE_VALUE, f"'{name}' counts as set whatever its value; remove it to turn it off", name
    return None


def _wanted(known: Discardable, value: Attribute) -> str:
    """Empty if the value is of that kind."""
    kinds = {
        SIZES: (isinstance(value, DenseArrayAttr) and value.element is I32, "an 'array<i32: ...>'"),
        COUNT: (isinstance(value, IntegerAttr), "an integer"),
        FLAG: (isinstance(value, IntegerAttr) and value.type is I1, "true or false"),
        SPAN: (isinstance(value, StringAttr), 'a string such as "1,256"'),
    }
    fits, wanted = kinds.get(known.value, (True, ""))
    return "" if fits else wanted


def _unknown(shape: Shape, name: str) -> _Complaint | None:
    dialect, place = dialect_of(name), _place(shape.name)
    if name == _ON_ARGUMENTS:
        return Code.MISPLACED_ATTRIBUTE, f"'{name}' belongs on a kernel's argument; move it there", name
    if name in _OF_UNKNOWN_USE or name in PARAMETER_ATTRIBUTES:
        return None
    if name == "noinline" and isinstance(shape.attributes[name], IntegerAttr):  # Triton's own, on all its functions
        return None
    rivals = [each for each, known in _known().items() if _place(known.ops[0]) == place]
    if "." not in name:
        meant = _own_attribute(shape, name) or _without_dialect(name, rivals)
    elif dialect in _VENDORS:
        meant = _likeliest(name, [each for each in rivals if dialect_of(each) == dialect], prefix=f"{dialect}.")
        meant = _counterpart(name, rivals) or meant
    else:
        # Another dialect's name may well be alike, so one half must be exactly right.
        halves = [each for each in rivals if dialect_of(each) == dialect or _is_vendor_slip(name, each)]
        meant = _likeliest(name, halves, _SLIP, f"{dialect}.")
    if meant and meant not in shape.attributes:
        message = f"'{name}' is not an attribute of '{shape.name}' and has no effect; did you mean '{meant}'?"
        return Code.UNKNOWN_ATTRIBUTE, message, name
    if dialect in _VENDORS and "." in name and place != "a module":  # tools keep their own data on modules
        return Code.UNKNOWN_ATTRIBUTE, f"the {dialect} dialect has no attribute '{name}'; remove it", name
    return None


def _is_vendor_slip(name: str, known: str) -> bool:
    dialect, _, rest = known.partition(".")
    return dialect in _VENDORS and name.partition(".")[2] == rest and abs(len(name) - len(known)) < 2


def _counterpart(name: str, rivals: Iterable[str]) -> str:
    """The same name under another dialect."""
    return next((each for each in rivals if each.partition(".")[2] == name.partition(".")[2]), "")


def _without_dialect(name: str, rivals: Iterable[str]) -> str:
    vendors = (each for each in rivals if dialect_of(each) in _VENDORS and name != "kernel")
    return next((each for each in vendors if name in (each.partition(".")[2], each.replace(".", "_"))), "")


def _own_attribute(shape: Shape, name: str) -> str:
    assert shape.spec
    absent = [each for each in shape.spec.attributes if each not in shape.attributes]
    bare = name.replace("_", "").lower()
    meant = next((each for each in absent if each.replace("_", "").lower() == bare), "")
    if not meant and len(name) > 3:
        longer = [each for each in absent if each.startswith(name) and name in ("align", "fastmath", "overflow")]
        meant = longer[0] if longer else _likeliest(name, absent, _SLIP)
    # Ops rename their attributes between versions, and a file may fit several versions equally.
    specs = (catalog(version).op(shape.name) for version in VERSIONS)
    return "" if meant and any(spec and name in spec.attributes for spec in specs) else meant


def _likeliest(name: str, names: Iterable[str], most_doubt: float = 1, prefix: str = "") -> str:
    """A prefix that they share is left out, since it would make all seem alike."""
    if not (stems := {each.removeprefix(prefix): each for each in names}):
        return ""
    from ...features.fixes.similarity import alike

    written = name.removeprefix(prefix) if any(stem != each for stem, each in stems.items()) else name
    limit = most_doubt if most_doubt == 1 else max(most_doubt, 1.05 / len(written))  # one letter of a short name
    return next((stems[stem] for stem, doubt in alike(written, stems, 1) if doubt <= min(limit, 0.4)), "")


def _of_arguments(shape: Shape) -> Iterator[_Complaint]:
    lists = [shape.attributes.get(key) for key in ("arg_attrs", "res_attrs")]
    entries = [each for listed in lists if isinstance(listed, ArrayAttr) for each in listed.value]
    known = (_ON_ARGUMENTS, *PARAMETER_ATTRIBUTES)
    for name in dict.fromkeys(name for each in entries if isinstance(each, DictionaryAttr) for name in each.value):
        if name in known or name in _OF_UNKNOWN_USE or (dialect := dialect_of(name)) not in (*_VENDORS, "llvm", "gpu"):
            continue
        rivals = [each for each in known if dialect_of(each) == dialect]
        if name in _known():
            message = f"'{name}' belongs on {_place(_known()[name].ops[0])}, not on an argument; move it there"
            yield Code.MISPLACED_ATTRIBUTE, message, name
        elif meant := _likeliest(name, rivals, 1 if dialect in _VENDORS else _SLIP, f"{dialect}."):
            yield Code.UNKNOWN_ATTRIBUTE, f"'{name}' has no effect on an argument; did you mean '{meant}'?", name
        elif dialect in _VENDORS:
            yield Code.UNKNOWN_ATTRIBUTE, f"the {dialect} dialect has no attribute '{name}'; remove it", name
