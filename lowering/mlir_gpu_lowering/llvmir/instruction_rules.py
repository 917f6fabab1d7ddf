"""What MLIR's verifier allows of an op's types and attributes, and LLVM's does not."""

from __future__ import annotations

from collections.abc import Callable

from mlir_gpu_grammar.ir.llvm_types import VOID, PointerType, TargetType
from mlir_gpu_grammar.ir.types import Type, VectorType, element_of
from mlir_gpu_grammar.syntax.form import OpForm

from .layout import DataLayout
from .validity import check_value_type, forbid, is_unsized

_Rule = Callable[[OpForm, DataLayout], None]
_RULES: dict[str, list[_Rule]] = {}
_CONSTRAINED = "intr.experimental.constrained"


def check_instruction(form: OpForm, layout: DataLayout) -> None:
    for type_ in form.result_types:
        check_value_type(type_)
    forbid(VOID in form.operand_types, "a void operand")
    for rule in _RULES.get(form.name, ()):
        rule(form, layout)


def _rule(names: str) -> Callable[[_Rule], _Rule]:
    def register(rule: _Rule) -> _Rule:
        for name in names.split():
            _RULES.setdefault(f"llvm.{name}", []).append(rule)
        return rule

    return register


def _lanes(type_: Type) -> object:
    return (type_.shape, type_.scalable) if isinstance(type_, VectorType) else None


def _forbid_conversion(condition: bool, form: OpForm, why: str) -> None:
    forbid(condition, f"it from '{form.operand_types[0]}' to '{form.result_types[0]}', {why}")


def _widths(form: OpForm, layout: DataLayout) -> tuple[int, int]:
    return layout.bits(element_of(form.operand_types[0])), layout.bits(element_of(form.result_types[0]))


def _address_bits(type_: Type, layout: DataLayout) -> int | None:
    """None where that is left to a target, whose layout comes later."""
    pointer = element_of(type_)
    if isinstance(pointer, PointerType) and (layout.text or not pointer.address_space):
        return layout.index_bits(pointer)
    return None


def _vanishes(form: OpForm) -> bool:
    """A cast to the same type writes no instruction."""
    return form.operand_types == form.result_types and ".intr." not in form.name


@_rule("trunc fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint ptrtoaddr inttoptr addrspacecast")
@_rule("intr.scmp intr.ucmp intr.lrint intr.llrint intr.lround intr.llround intr.fptosi.sat intr.fptoui.sat")
@_rule(" ".join(f"{_CONSTRAINED}.{name}" for name in ("fptrunc", "fpext", "uitofp", "sitofp", "fptoui", "fptosi")))
def _keeps_its_lanes(form: OpForm, _layout: DataLayout) -> None:
    differ = _lanes(form.operand_types[0]) != _lanes(form.result_types[0])
    _forbid_conversion(differ, form, "which has another number of elements")


@_rule(f"trunc fptrunc {_CONSTRAINED}.fptrunc")
def _narrows(form: OpForm, layout: DataLayout) -> None:
    before, after = _widths(form, layout)
    _forbid_conversion(after >= before and not _vanishes(form), form, "which is no narrower")


@_rule(f"fpext {_CONSTRAINED}.fpext")
def _widens(form: OpForm, layout: DataLayout) -> None:
    before, after = _widths(form, layout)
    _forbid_conversion(after <= before and not _vanishes(form), form, "which is no wider")


@_rule("bitcast")
def _keeps_its_size(form: OpForm, layout: DataLayout) -> None:
    if not _vanishes(form):
        types = form.operand_types[0], form.result_types[0]
        before, after = ((layout.bits(each), isinstance(each, VectorType) and bool(each.scalable)) for each in types)
        _forbid_conversion(before != after, form, "which has another size")


@_rule("intr.scmp intr.ucmp")
def _holds_three_outcomes(form: OpForm, layout: DataLayout) -> None:
    forbid(_widths(form, layout)[1] < 2, "a result of one bit, which cannot hold -1, 0 and 1")


@_rule("intr.bswap")
def _has_pairs_of_bytes(form: OpForm, layout: DataLayout) -> None:
    forbid(_widths(form, layout)[0] % 16, f"it on '{form.operand_types[0]}', which is no even number of bytes")


@_rule("alloca getelementptr load store")
def _needs_a_size(form: OpForm, _layout: DataLayout) -> None:
    type_ = form.value("elem_type") or (form.result_types or form.operand_types)[0]
    if form.name != "llvm.getelementptr" or form.value("rawConstantIndices"):
        forbid(is_unsized(type_), f"it on '{type_}', which has no size")


@_rule("blockaddress dso_local_equivalent")
def _points_to_code(form: OpForm, layout: DataLayout) -> None:
    (type_,) = form.result_types
    forbid(type_ is not PointerType(layout.program_space), f"'{type_}' for an address in the program's space")


@_rule("intr.prefetch intr.is.fpclass")
def _has_known_options(form: OpForm, _layout: DataLayout) -> None:
    for name, count in (("rw", 2), ("hint", 4), ("cache", 2), ("bit", 1024)):
        forbid(form.has(name) and form.value(name) not in range(count), f"a '{name}' outside 0 to {count - 1}")


@_rule("intr.vector.insert intr.vector.extract")
def _takes_a_whole_part(form: OpForm, _layout: DataLayout) -> None:
    names = ("dstvec", "srcvec") if form.name.endswith("insert") else ("srcvec", "res")
    (whole, part), start = map(form.type, names), form.value("pos")
    assert isinstance(whole, VectorType) and isinstance(part, VectorType)
    forbid(start % part.element_count, f"a position that is no multiple of {part.element_count}")
    overruns = not 0 <= start <= whole.element_count - part.element_count
    forbid(overruns and whole.scalable == part.scalable, f"'{part}' at position {start} of '{whole}'")


@_rule("mlir.zero")
def _has_a_zero(form: OpForm, _layout: DataLayout) -> None:
    (type_,) = form.result_types
    forbid(isinstance(type_, TargetType) and type_.name in ("spirv.Image", "spirv.SignedImage"), f"a zero of '{type_}'")


@_rule("shufflevector")
def _picks_existing_lanes(form: OpForm, _layout: DataLayout) -> None:
    vector, highest = form.operand_types[0], max(form.value("mask"), default=0)
    assert isinstance(vector, VectorType)
    forbid(highest >= 2 * vector.element_count, f"{highest} in a mask over two of '{vector}'")


@_rule("intr.ptrmask")
def _masks_a_whole_address(form: OpForm, layout: DataLayout) -> None:
    pointer, mask = form.operand_types
    forbid(_lanes(pointer) != _lanes(mask), f"a mask of '{mask}' for '{pointer}'")
    if bits := _address_bits(pointer, layout):
        forbid(layout.bits(element_of(mask)) != bits, f"a mask of '{mask}' for an address of {bits} bits")


@_rule("ptrtoaddr")
def _gives_a_whole_address(form: OpForm, layout: DataLayout) -> None:
    if bits := _address_bits(form.operand_types[0], layout):
        _forbid_conversion(_widths(form, layout)[1] != bits, form, f"since the address has {bits} bits")
