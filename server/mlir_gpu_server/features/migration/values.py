"""Types and attributes as the next MLIR version, or the one before, has them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from mlir_gpu_grammar.catalog import catalog
from mlir_gpu_grammar.catalog.specs import EnumSpec, ValueSpec
from mlir_gpu_grammar.ir.attributes import ArrayAttr, Attribute, DialectAttr, ForeignAttr
from mlir_gpu_grammar.ir.interned import Interned
from mlir_gpu_grammar.ir.llvm_types import KeywordType
from mlir_gpu_grammar.ir.types import TOKEN, DialectValue, ForeignType
from mlir_gpu_grammar.syntax.cursor import Cursor
from mlir_gpu_grammar.syntax.environment import Environment
from mlir_gpu_grammar.syntax.parameters import ParameterSyntax, syntax_of

Parameters = dict[str, Any]

# Old and new names. Each applies where the target version lacks the name that it is given.
_RENAMED = {
    "#amdgpu.mfma_perm_b": "#rocdl.mfma_perm_b",
    "#amdgpu.sched_barrier_opt": "#rocdl.sched_group_mask",
    "#nvvm.redux_kind": "#nvvm.reduction_kind",
    "non_mem_non_sideffect": "non_mem_non_sideeffect",
}
_OTHER_NAME = _RENAMED | {new: old for old, new in _RENAMED.items()}
_LLVM_TOKEN = KeywordType("token")


class NoEquivalentError(Exception):
    """Its message says what the target version lacks."""


def with_parts(value: Interned, change: Callable[[Any], Any]) -> Any:
    """`value` with `change` applied to each type and attribute directly in it."""

    def changed(part: Any) -> Any:
        if isinstance(part, tuple):
            return tuple(map(changed, part))
        return change(part) if isinstance(part, Interned) else part

    old = tuple(value.fields_by_name().values())
    return value if (new := changed(old)) == old else type(value)(*new)


def wrapped_enum(name: str, version: str) -> EnumSpec | None:
    """The enum that is all of the attribute `name`."""
    spec = catalog(version).value(name) if name.startswith("#") else None
    parameters = list(spec.parameters.values()) if spec else []
    return catalog(version).enum(parameters[0].detail) if [each.kind for each in parameters] == ["enum"] else None


def keywords_in(enum: EnumSpec, keywords: str | tuple[str, ...]) -> Any:
    known = []
    for keyword in [keywords] if isinstance(keywords, str) else keywords:
        known.append(keyword if keyword in enum.cases else _OTHER_NAME.get(keyword, ""))
        if keyword not in enum.cases and not (known[-1] and known[-1] in enum.cases):
            raise NoEquivalentError(f"that version lacks '{keyword}'")
    return enum.keywords(enum.number(tuple(known))) if enum.separator else known[0]


def built(name: str, parameters: Parameters, version: str) -> Any:
    return _syntax(_spec(name, version), version).build(parameters)


def _spec(name: str, version: str) -> ValueSpec:
    if not (spec := catalog(version).value(name) or catalog(version).value(_OTHER_NAME.get(name, name))):
        raise NoEquivalentError(f"that version lacks {name}")
    return spec


def _syntax(spec: ValueSpec, version: str) -> ParameterSyntax:
    return syntax_of(spec, Cursor("", Environment(catalog(version))))


class ValueStep:
    def __init__(self, source: str, target: str, respell: Callable[[str], str]) -> None:
        """`respell` does the same to text, which is all that is known of a foreign value."""
        self.source, self.target = source, target
        self._respell = respell
        self._done: dict[Interned, Any] = {}

    def __call__(self, value: Interned) -> Any:
        if value not in self._done:
            self._done[value] = self._converted(value)
        return self._done[value]

    def _converted(self, value: Interned) -> Any:
        if value in (TOKEN, _LLVM_TOKEN):
            return TOKEN if catalog(self.target).since("2026-08") else _LLVM_TOKEN
        if isinstance(value, ForeignAttr | ForeignType):
            return type(value)(self._respell(value.text))
        name = "!#"[isinstance(value, Attribute)] + value.name if isinstance(value, DialectValue) else ""
        if name == "#llvm.di_compile_unit" and self.source == "2026-11":
            value = _with_plain_language(value)
        value = with_parts(value, self)
        if not isinstance(value, DialectValue):
            return value
        spec = _spec(name, self.target)
        if not isinstance(value.syntax, ParameterSyntax):
            return value
        parameters = dict(value.parameters)
        if change := _PARAMETER_CHANGES.get((name, self.source, self.target)):
            change(parameters)
        return built(spec.name, self._fitted(name, parameters, spec), self.target)

    def _fitted(self, name: str, parameters: Parameters, spec: ValueSpec) -> Parameters:
        """Every parameter has its value here, so a changed default comes to be written out."""
        defaults, fitted = dict(built(name, {}, self.source).parameters), {}
        for key, value in parameters.items():
            if key not in spec.parameters:
                if value != defaults.get(key):
                    raise NoEquivalentError(f"{name} has no '{key}' there")
            elif value is not None:
                declared = spec.parameters[key]
                is_enum = declared.kind == "enum" and declared.arity != "*"
                fitted[key] = keywords_in(catalog(self.target).enum(declared.detail), value) if is_enum else value
        if missing := [key for key, declared in spec.parameters.items() if declared.required and key not in fitted]:
            raise NoEquivalentError(f"{name} needs '{missing[0]}' there")
        return fitted


def _bracket_retained_nodes(subprogram: Parameters) -> None:
    subprogram["retainedNodes"] = ArrayAttr(nodes) if (nodes := subprogram["retainedNodes"]) else None


def _list_retained_nodes(subprogram: Parameters) -> None:
    subprogram["retainedNodes"] = nodes.value if (nodes := subprogram["retainedNodes"]) else None


def _name_language_with_dialect(unit: Parameters) -> None:
    if dialect := unit.pop("sourceLanguageDialect"):
        parts = {"language": unit["sourceLanguage"], "dialect": dialect}
        unit["sourceLanguage"] = built("#llvm.di_source_language_name", parts, "2026-11")


def _with_plain_language(unit: Any) -> Interned:
    language = unit["sourceLanguage"]
    if not isinstance(language, DialectAttr) or not language["language"]:
        return unit  # type: ignore[no-any-return]
    plain = {"sourceLanguage": language["language"], "sourceLanguageDialect": language["dialect"]}
    return DialectAttr(unit.name, tuple((dict(unit.parameters) | plain).items()), unit.syntax)


_PARAMETER_CHANGES: dict[tuple[str, str, str], Callable[[Parameters], None]] = {
    ("#llvm.di_subprogram", "22", "2026-08"): _bracket_retained_nodes,
    ("#llvm.di_subprogram", "2026-08", "22"): _list_retained_nodes,
    ("#llvm.di_compile_unit", "2026-08", "2026-11"): _name_language_with_dialect,
}
