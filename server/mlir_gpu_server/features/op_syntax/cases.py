"""Which cases of an enum an op accepts, found by asking its rules about each."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from mlir_gpu_grammar import hooks
from mlir_gpu_grammar.catalog import Catalog
from mlir_gpu_grammar.catalog.specs import Argument, OpSpec
from mlir_gpu_grammar.ir.attributes import TRUE, UNIT, ArrayAttr, Attribute, IntegerAttr
from mlir_gpu_grammar.ir.llvm_types import StructType
from mlir_gpu_grammar.ir.types import BF16, F16, F32, F64, I1, I32, I64, UNKNOWN, Type, element_of
from mlir_gpu_grammar.problems import InvalidError
from mlir_gpu_grammar.syntax.cursor import Cursor
from mlir_gpu_grammar.syntax.form import groups_of
from mlir_gpu_grammar.syntax.parameters import enum_attribute
from mlir_gpu_grammar.syntax.probe import enum_behind
from mlir_gpu_grammar.syntax.shape import Shape

from .samples import plain_environment, sample_types

_BLAMED = (1, 2)  # stands for the span of the attribute on trial
_GUESSES = (I32, F32, I1, I64, F16, BF16, F64, StructType((I32, I1)))
_ONE = IntegerAttr(I32, 1)


def case_attribute(declared: Argument, case: str, catalog: Catalog) -> Attribute:
    environment, constraint = plain_environment(catalog), declared.constraint
    enum = enum_behind(declared, environment)
    assert enum
    if constraint.enum:
        return IntegerAttr(constraint.literal_type or I32, enum.number(case))
    keywords = enum.keywords(enum.number(case)) if enum.separator else case
    return enum_attribute(constraint.syntax, keywords, Cursor("", environment))


def accepted_cases(
    spec: OpSpec, name: str, catalog: Catalog, written: Mapping[str, Attribute], whole: Shape | None = None
) -> tuple[str, ...]:
    """`whole` gives the op's types. A case stays if it fails only for want of something that is not written yet."""
    others = tuple((key, value) for key, value in written.items() if key != name and key in spec.attributes)
    known = whole and whole.operand_groups.keys() == spec.operands.keys()
    types = tuple(tuple(whole.types(part)) for part in spec.operands | spec.results) if whole and known else None
    return _accepted(_Trial(spec, name, catalog, others, types))


class _Watched(Shape):
    asked_for_types = False

    def types(self, name: str) -> list[Type]:
        self.asked_for_types |= name in self.operand_groups or name in self.result_groups
        return super().types(name)


class _Failure(NamedTuple):
    blames_the_case: bool
    rests_on_a_guess: bool

    def is_telling(self, others_pass: bool) -> bool:
        return (
            (others_pass and self.blames_the_case) if self.rests_on_a_guess else (others_pass or self.blames_the_case)
        )


class _Trial(NamedTuple):
    spec: OpSpec
    name: str
    catalog: Catalog
    written: tuple[tuple[str, Attribute], ...]
    types: tuple[tuple[Type, ...], ...] | None
    favourite: Type = I32  # guessed wherever it is allowed
    with_optional: bool = False  # whether optional operands and results are guessed to be there

    def failure(self, attributes: Mapping[str, Attribute]) -> _Failure | None:
        spec, op = self.spec, _Watched("", self.spec.name, self.spec, (0, 0))
        parts = spec.operands | spec.results
        types = dict(zip(parts, self.types or map(self._guess, parts.values()), strict=True))
        op.operand_groups = groups_of({name: len(types[name]) for name in spec.operands})
        op.result_groups = groups_of({name: len(types[name]) for name in spec.results})
        op.operand_types = [type_ for name in spec.operands for type_ in types[name]]
        op.result_types = [type_ for name in spec.results for type_ in types[name]]
        op.attributes, op.attribute_spans = dict(self.written) | dict(attributes), {self.name: _BLAMED}
        op.environment = plain_environment(self.catalog)
        op.name_enums(self.catalog.enum)
        try:
            for rule in hooks.rule.all(spec.name):
                rule(op)
        except InvalidError as error:
            foreign = any(type_.foreign for type_ in op.operand_types + op.result_types)
            return _Failure(error.problem.span == _BLAMED, op.asked_for_types and (self.types is None or foreign))
        except Exception:  # rules rely on a sound op, and this one may lack parts
            return None
        return None

    def additions(self) -> Iterator[Mapping[str, Attribute]]:
        """Each attribute that the user may yet write, with a few values."""
        for name in self.spec.attributes.keys() - {self.name} - dict(self.written).keys():
            declared = self.spec.attributes[name]
            constraint = declared.constraint
            if enum := enum_behind(declared, plain_environment(self.catalog)):
                yield from ({name: case_attribute(declared, case, self.catalog)} for case in enum.cases)
            elif constraint.syntax == "unit":
                yield {name: UNIT}
            elif constraint.parsed_as == "#bool":
                yield {name: TRUE}
            elif constraint.literal_type:
                yield from ({name: IntegerAttr(constraint.literal_type, number)} for number in (1, 4))
            elif not constraint.kind:  # it can be of several kinds
                yield from ({name: value} for value in (UNIT, _ONE, ArrayAttr((_ONE,) * 4)))

    def _guess(self, part: Argument) -> tuple[Type, ...]:
        if part.arity == "?" and not self.with_optional:
            return ()
        samples = sample_types(part.constraint, self.catalog)
        favoured = tuple(type_ for type_ in samples if element_of(type_) is self.favourite)
        return (favoured or samples)[:1] or (UNKNOWN,)

    def is_hopeless(self, failing: Attribute) -> bool:
        return all(self.failure({self.name: failing, **more}) for more in self.additions())


@lru_cache(maxsize=4096)
def _accepted(trial: _Trial) -> tuple[str, ...]:
    declared = trial.spec.attributes[trial.name]
    enum = enum_behind(declared, plain_environment(trial.catalog))
    assert enum
    values = {case: case_attribute(declared, case, trial.catalog) for case in enum.cases}
    cases = [case for case, value in values.items() if declared.constraint.holds(value)]
    if enum.separator:  # flags are valid or not as a set
        return tuple(cases)
    guesses = (trial._replace(favourite=type_, with_optional=more) for type_ in _GUESSES for more in (False, True))
    rejected = set(cases)  # under every guess that tells the cases apart
    informed = False
    for guess in guesses if trial.types is None else [trial]:
        failures = {case: failure for case in cases if (failure := guess.failure({trial.name: values[case]}))}
        if (
            len(failures) == len(cases)
            and not any(each.blames_the_case for each in failures.values())
            and not trial.types
        ):
            continue  # the guess is at fault
        hopeless = {case: failure for case, failure in failures.items() if guess.is_hopeless(values[case])}
        # If no case passes, something else is wrong, and only an error that points at the case says anything of it.
        some_pass = len(hopeless) < len(cases)
        telling = {case for case, failure in hopeless.items() if failure.is_telling(some_pass)}
        if telling or some_pass:
            rejected, informed = rejected & telling, True
        if not rejected or not any(failure.rests_on_a_guess for failure in hopeless.values()):
            break
    return tuple(case for case in cases if not informed or case not in rejected) or tuple(cases)
