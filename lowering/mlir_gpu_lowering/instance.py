"""Lowers one op of a document by itself, whatever state the rest of its function is in."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from itertools import count
from typing import NamedTuple

from mlir_gpu_grammar.catalog import dialect_of
from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.ir.attributes import string_attr
from mlir_gpu_grammar.ir.types import Type
from mlir_gpu_grammar.problems import contained
from mlir_gpu_grammar.syntax.form import OpForm
from mlir_gpu_grammar.text_cache import TextCache

from .backend.chips import DIALECT_VENDORS, NVIDIA, vendor_of
from .conversions.converter import ModuleState
from .conversions.driver import convert_body
from .conversions.forms import new_form
from .importer import import_alone
from .ir import Block, LimitError, LoweringError, NotConstantError, Op, Region
from .llvmir.body import BodyWriter
from .llvmir.context import ModuleContext
from .llvmir.data_layouts import own_layout
from .llvmir.signatures import Mistyped
from .units import Unit, unit_around

_STRING_OR_NUMBER = re.compile(r'"[^"]*"|%(\d+)\b|^(\d+):')
_INTRINSIC = re.compile(r'^[^"]*?@(llvm\.[\w.]+)\(')
_ASSEMBLY = re.compile(r' asm (?:\w+ )*"([^"]*)"')
_ESCAPE = re.compile(rb"\\([0-9A-F]{2}|\\)")


class Instance(NamedTuple):
    lines: tuple[str, ...] = ()  # LLVM IR
    intrinsics: tuple[str, ...] = ()  # as they are called, with their overloaded types
    assembly: tuple[str, ...] = ()  # inline PTX or AMDGCN
    failure: str = ""
    is_faulty: bool = False  # whether the failure lies in the op, and not in a limit of mlir-gpu's or of the chip
    variable: int | None = None  # the operand that it fails for, since that is not a constant
    actual_result: Type | None = None  # what the call gives, where the op claims another type


class _Numbered(NamedTuple):
    """An instance without names, which all the ops of one shape share."""

    instance: Instance
    results: Sequence[str] = ()  # the type and value of each


_CACHE = TextCache[Hashable, _Numbered]()


def lower_instance(op: Operation, vendor: str = "", chip: str = "", with_constants: bool = True) -> Instance:
    """`vendor` is "nvidia" or "amd". The instance is empty for an op that is unsound or more than an instruction.

    Without constants, it holds for every op of the same shape.
    """
    shape = op.shape
    if not _is_instruction(op):
        return Instance()
    if own := DIALECT_VENDORS.get(dialect_of(op.name)) or vendor_of(chip):
        vendor, chip = own.name.lower(), chip if vendor_of(chip) is own else ""
    unit, constants = unit_around(op), [_constant(op, at) if with_constants else None for at in range(len(shape.uses))]
    function = next((each.shape for each in op.ancestors() if each.has_trait("Function") and each.shape.sound), None)
    surroundings = unit.section.version, unit.on_device, unit.module and unit.module.shape, function
    key = shape, vendor, chip, surroundings, *(each and each.shape for each in constants)
    if (numbered := _CACHE.get(key)) is None:
        try:
            numbered = _lower(op, constants, function, unit, vendor or NVIDIA.name.lower(), chip)
        except Exception as error:
            cause = error.__cause__ if isinstance(error.__cause__, Exception) else error
            reason = str(error) if isinstance(cause, LoweringError) else contained(cause, (0, 0)).message
            is_faulty = isinstance(cause, LoweringError) and not isinstance(cause, LimitError)
            numbered = _Numbered(Instance(failure=reason, is_faulty=is_faulty))
        if not shape.symbols_used:
            _CACHE.store(key, numbered, len(shape.text) + sum(map(len, numbered.instance.lines)))
    parameters = [_operand_name(op, at) for at, constant in enumerate(constants) if not constant]
    return _named(numbered, parameters, _result_names(op))


def _is_instruction(op: Operation) -> bool:
    shape = op.shape
    has_body = op.written_regions or shape.required_regions
    structural = has_body or shape.successors or shape.symbol is not None or op.has_trait("Terminator")
    return shape.sound and not shape.invalid and not structural


def _constant(op: Operation, operand: int) -> Operation | None:
    """The op that defines it, if that is a constant of the type that is expected."""
    value = op.region.resolve(op.names[op.shape.uses[operand].slot])
    if value and isinstance(owner := value.owner, Operation) and owner.has_trait("ConstantLike"):
        fits = owner.shape.result_types == [op.shape.operand_types[operand]]
        return owner if fits and _is_instruction(owner) and not owner.shape.symbols_used else None
    return None


def _lower(
    source: Operation,
    constants: Sequence[Operation | None],
    function: OpForm | None,
    unit: Unit,
    vendor: str,
    chip: str,
    with_results: bool = True,
) -> _Numbered:
    catalog, op = unit.section.catalog, import_alone(source)
    block = Block([type_ for type_, constant in zip(op.form.operand_types, constants, strict=True) if not constant])
    parameters = iter(block.arguments)
    for constant in constants:
        block.ops += [import_alone(constant)] if constant else []
        op.operands.append(block.ops[-1].results[0] if constant else next(parameters))
    # A `ret` of each result shows what has become of it.
    returns = [
        Op(new_form(catalog, "llvm.return", {"arg": [each.type for each in values]}, (), {}), values, source)
        for values in ([[result] for result in op.results if with_results] or [[]])
    ]
    block.ops += [op, *returns]
    root = Op(function or new_form(catalog, "llvm.func", {}, (), {"sym_name": string_attr("kernel")}), [], source)
    root.regions, given = [Region([block])], list(op.operands)
    convert_body(root, ModuleState(catalog, vendor, chip or None, None, on_device=unit.on_device))
    try:
        written = BodyWriter(ModuleContext(unit, own_layout(unit)), root.regions[0]).function().lines
    except LoweringError as error:
        if isinstance(cause := error.__cause__, NotConstantError):
            variable = next((at for at, each in enumerate(given) if each.translated is cause.operand), None)
            return _Numbered(Instance(failure=str(error), is_faulty=variable is not None, variable=variable))
        if with_results and any(isinstance(result.translated, Mistyped) for result in op.results):
            return _lower(source, constants, function, unit, vendor, chip, with_results=False)  # only a use is wrong
        raise
    lines = [line.removeprefix("  ") for line in written if line]
    lines, results = lines[: -len(returns)], [line.removeprefix("ret ") for line in lines[-len(returns) :]]
    intrinsics = dict.fromkeys(found[1] for line in lines if (found := _INTRINSIC.match(line)))
    assembly = dict.fromkeys(_unescaped(found[1]) for line in lines if (found := _ASSEMBLY.search(line)))
    actual = next((each.translated.actual for each in op.results if isinstance(each.translated, Mistyped)), None)
    instance = Instance(tuple(lines), tuple(intrinsics), tuple(assembly), actual_result=actual)
    return _Numbered(instance, results[: len(op.results) * with_results])


def _unescaped(text: str) -> str:
    raw = _ESCAPE.sub(lambda found: b"\\" if found[1] == b"\\" else bytes([int(found[1], 16)]), text.encode())
    return raw.decode(errors="replace")


def _operand_name(op: Operation, operand: int) -> str:
    use = op.shape.uses[operand]
    value = op.region.resolve(name := op.names[use.slot])
    return f"{name}.{use.result}" if use.result or (value and value.binding.size > 1) else name


def _result_names(op: Operation) -> list[str]:
    return [
        value.name + f".{at}" * (value.binding.size > 1) for value in op.results for at in range(value.binding.size)
    ]


def _named(numbered: _Numbered, parameters: Sequence[str], results: Sequence[str]) -> Instance:
    """What has no name in the file is `%t1`, `%t2` and so on. A result that takes no instruction gets a comment."""
    names, remarks = {str(number): name for number, name in enumerate(parameters)}, []
    for name, typed in zip(results, numbered.results, strict=False):
        number = typed.rpartition(" %")[2]
        if number.isdecimal() and number not in names:
            names[number] = name
        else:
            remarks.append((name, typed))
    taken = {*parameters, *results}
    fresh = (name for number in count(1) if (name := f"%t{number}") not in taken)

    def renamed(found: re.Match[str]) -> str:
        if not (number := found[1] or found[2]):
            return found[0]
        if number not in names:
            names[number] = next(fresh)
        return names[number] if found[1] else f"{names[number][1:]}:"

    lines = [_STRING_OR_NUMBER.sub(renamed, line) for line in numbered.instance.lines]
    lines += (f"; {name} is {_STRING_OR_NUMBER.sub(renamed, typed)}" for name, typed in remarks)
    return numbered.instance._replace(lines=tuple(lines))
