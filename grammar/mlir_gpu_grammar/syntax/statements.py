"""Turns the text of an op, a block label or an alias definition into its shape, once for each distinct text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from .. import hooks, limits
from ..catalog import DIALECTS, VERSIONS, catalog, dialect_of
from ..ir.attributes import ForeignAttr, StringAttr
from ..ir.types import UNKNOWN, ForeignType
from ..problems import Code, InvalidError, Problem, Severity, contained
from ..verify.declared import verify_alone
from .bounds import OversizedAttr, OversizedType
from .cursor import REGION_MARK
from .environment import Environment
from .lexical import STRING, SUFFIX, SYMBOL, WORD, symbol_value
from .op_format import compiled_format
from .op_parser import OpParser, StatementParser
from .shape import AliasShape, Binding, LabelShape, Parsed, RegionHead, Shape, Successor, Use, symbol_references

P = TypeVar("P", bound=Parsed)

FOREIGN_DEFAULT = "?"  # the default dialect inside a foreign op, where any bare name may be an op
_OPEN_DIALECTS = ("llvm", "nvvm", "rocdl")  # MLIR lets these hold ops that it does not know, in generic form
_RESULT = re.compile(r"%(?:\s*:\s*(\d{1,18})\d*)?")
_RESULTS = re.compile(rf"(?:{_RESULT.pattern}\s*[,=]?\s*)*")
_NAME = re.compile(rf"{WORD}|{STRING}")
_MENTION = re.compile(rf"{STRING}|(?P<use>%)(?:#(\d{{1,9}}))?|(?P<label>\^{SUFFIX})|(?P<region>\{{{REGION_MARK}\}})")
_DEFINED_SYMBOL = re.compile(rf'[^@%{{<"=]*({SYMBOL})')
_INTEGER_TYPE = re.compile(r"[su]?i\d+")  # the only word that MLIR never takes for an op's name
_ALIAS = re.compile(rf"[#!]{SUFFIX}")


def read_operation(text: str, default_dialect: str, environment: Environment) -> Shape:
    return _read((default_dialect, text), text, environment, lambda: _operation(text, default_dialect, environment))


def read_label(text: str, environment: Environment) -> LabelShape:
    return _read(("^", text), text, environment, lambda: _label(text, environment))


def read_alias(text: str, environment: Environment) -> AliasShape:
    return _read(("=", text), text, environment, lambda: _alias(text, environment))


def read_location(text: str, environment: Environment) -> Parsed:
    """The `loc(...)` that the scanner cut from the end of a line."""

    def parse() -> Parsed:
        parsed = Parsed(text)
        with _reporting(parsed):
            StatementParser(parsed, environment).optional_location()
        return parsed

    return _read(("(", text), text, environment, parse)


def _read(key: tuple[str, str], text: str, environment: Environment, parse: Callable[[], P]) -> P:
    def parse_noting_aliases() -> P:
        parsed = parse()
        parsed.aliases, parsed.claims = environment.aliases_asked(), environment.claims_made()
        return parsed

    return environment.memoised(("statement", *key), len(text), parse_noting_aliases)


@contextmanager
def _reporting(parsed: Parsed) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        parsed.problems.append(contained(error, getattr(parsed, "name_span", (0, 1))))


def begin_operation(text: str) -> Shape:
    """With its result names, and its name as written."""
    results = _RESULTS.match(text)
    assert results
    written = _NAME.match(text, results.end())
    span = written.span() if written else (min(results.end(), len(text) - 1), min(results.end() + 1, len(text)))
    shape = Shape(text, written[0] if written else "", None, span)
    for found in _RESULT.finditer(text, 0, results.end()):
        first = shape.bindings[-1].first + shape.bindings[-1].size if shape.bindings else 0
        shape.bindings.append(
            Binding(len(shape.bindings), (found.start(), found.start() + 1), first, int(found[1] or 1))
        )
    return shape


def _operation(text: str, default_dialect: str, environment: Environment) -> Shape:
    shape = begin_operation(text)
    shape.environment = environment
    parser = OpParser(shape, environment)
    shape.opaque = True
    with _reporting(shape):
        shape.opaque = not parse_operation(parser, default_dialect)
        if not shape.opaque:
            _check_end(parser, default_dialect)
    if shape.opaque:
        _guess_parts(parser)
    else:
        with _reporting(shape):
            verify_alone(shape)
        name = shape.attributes.get("sym_name")
        shape.symbol = name.value if isinstance(name, StringAttr) else None
        references = (each for attribute in shape.attributes.values() for each in symbol_references(attribute))
        shape.symbols_used = tuple({name for reference in references for name in reference.path})
    shape.environment = None
    return shape


def parse_operation(parser: OpParser, default_dialect: str) -> bool:
    """False for an op whose syntax we do not know."""
    shape = parser.shape
    if default_dialect == "builtin" and parser.match(_ALIAS):
        raise parser.missing(f"'=' in {'type' if shape.text[0] == '!' else 'attribute'} alias definition")
    if shape.bindings:
        parser.separated(lambda: _parse_result_name(parser))
        parser.expect("=", " after SSA name")
    if parser.peek('"'):
        _parse_generic(parser)
    elif not _parse_custom(parser, default_dialect):
        return False
    named, made = sum(binding.size for binding in shape.bindings), len(shape.result_types)
    if named and named != made:
        span = shape.bindings[0].span[0], shape.bindings[-1].span[1]
        message = f"operation defines {made} results but was provided {named} to bind"
        raise InvalidError(span, message if made else "cannot name an operation with no results", Code.RESULT)
    return True


def _parse_result_name(parser: OpParser) -> None:
    if not parser.accept("%"):
        raise parser.missing("valid ssa identifier")
    if parser.accept(":"):
        start = parser.position
        if not parser.text[start : start + 1].isdigit():
            raise parser.missing("integer number of results")
        if parser.integer() < 1:
            raise parser.error("expected named operation to have at least 1 result", start)


def _parse_custom(parser: OpParser, default_dialect: str) -> bool:
    shape, start = parser.shape, parser.position
    written = parser.peek_keyword()
    if not written or _INTEGER_TYPE.fullmatch(written) or not parser.accept(written):
        raise parser.missing("operation name in quotes")
    bare = "." not in written
    if bare and default_dialect == FOREIGN_DEFAULT:
        default_dialect = "builtin"
        if written != "module":
            return False
    shape.name = f"{default_dialect}.{written}" if bare else written
    shape.spec = parser.environment.op(shape.name)
    if shape.spec is None:
        if not bare and dialect_of(written) not in DIALECTS:
            return False
        raise parser.error(_unknown_op(written, default_dialect), start, Code.UNKNOWN_OP)
    if handwritten := hooks.op_parser.get(shape.name):
        handwritten(parser)
    elif not shape.spec.unchecked and (element := compiled_format(shape.spec)):
        element.parse(parser)
    elif shape.spec.format or shape.spec.handwritten_syntax or shape.spec.unchecked:
        message = f"mlir-gpu does not know the syntax of '{shape.name}', so this op is not checked"
        shape.problems.append(Problem(shape.name_span, Code.NOT_CHECKED, message, Severity.HINT))
        return False
    else:
        raise parser.error(f"custom op '{shape.name}' has no custom assembly form", start)
    parser.finish()
    return True


def _unknown_op(written: str, default_dialect: str) -> str:
    if "." not in written:
        tried = f" (tried '{default_dialect}.{written}' as well)" if default_dialect else ""
        return f"custom op '{written}' is unknown{tried}"
    versions = [version for version in VERSIONS if catalog(version).op(written)]
    return f"custom op '{written}' is unknown" + (f" (it is in MLIR {' and '.join(versions)})" if versions else "")


def _parse_generic(parser: OpParser) -> None:
    shape, start = parser.shape, parser.position
    shape.name, shape.generic = parser.string(), True
    if not shape.name or "\0" in shape.name:
        raise parser.error(
            "null character not allowed in operation name" if shape.name else "empty operation name is invalid", start
        )
    spec = parser.environment.op(shape.name)
    shape.spec = None if spec and spec.unchecked else spec
    dialect = dialect_of(shape.name)
    if spec is None and dialect in DIALECTS and dialect not in _OPEN_DIALECTS and "." in shape.name:
        where = f"in dialect ('{dialect}') that does not allow unknown operations"
        message = f"unregistered operation '{shape.name}' found {where}"
        raise parser.error(message, start, Code.UNKNOWN_OP)
    parser.expect("(", " to start operand list")
    shape.uses = parser.operands()
    parser.expect(")", " to end operand list")
    if parser.accept("["):
        if shape.spec and not shape.has_trait("Terminator"):
            raise parser.error("successors in non-terminator", parser.token_end - 1)
        shape.successors = parser.separated(parser.successor)
        parser.expect("]")
    if shape.spec or parser.peek("<{"):
        parser.properties()
    elif parser.accept("<"):  # a foreign op's properties can be any attribute
        parser.attribute()
        parser.expect(">", " to close properties")
    if parser.accept("("):
        shape.regions = parser.separated(parser.region)
        parser.expect(")", " to end region list")
    parser.attribute_dictionary()
    parser.expect(":", " followed by operation type")
    start = parser.position
    signature = parser.type()
    if not hasattr(signature, "inputs") or not hasattr(signature, "results"):
        raise parser.error("expected function type", start)
    if len(signature.inputs) != len(shape.uses):
        plural = "s" * (len(shape.uses) != 1)
        raise parser.error(f"expected {len(shape.uses)} operand type{plural} but had {len(signature.inputs)}", start)
    shape.operand_types, shape.result_types = list(signature.inputs), list(signature.results)


def _check_end(parser: StatementParser, default_dialect: str = "") -> None:
    """Stray text is what MLIR would take for the next op. The statement before it stands."""
    parser.optional_location()
    if not parser.at_end and parser.environment.op(
        parser.peek_keyword()
    ):  # the scanner saw that what follows cannot be its operands
        parser.keyword()
        raise parser.missing("operation name in quotes")
    if (word := parser.peek_keyword()) and not _INTEGER_TYPE.fullmatch(word):
        if default_dialect == FOREIGN_DEFAULT and "\n" in parser.text[parser.token_end : parser.position]:
            return
        raise parser.error(_unknown_op(word, default_dialect.strip(FOREIGN_DEFAULT)), code=Code.UNKNOWN_OP)
    if parser.accept("%"):
        raise parser.error("expected '=' after SSA name", parser.token_end - 1)
    if not parser.at_end:
        raise parser.missing("operation name in quotes")


def _guess_parts(parser: OpParser) -> None:
    """Any name in a foreign or broken op may be a use, or an argument of the regions that follow it."""
    shape = parser.shape
    shape.attributes, shape.operand_groups, shape.result_groups = {}, {}, {}
    shape.uses, shape.successors, shape.regions = [], [], []
    rest = max(shape.name_span[0], shape.bindings[-1].span[1] if shape.bindings else 0)
    for found in _MENTION.finditer(shape.text, rest):
        if found["use"] and found.start() in parser.slots:
            shape.uses.append(Use(parser.slots[found.start()], int(found[2] or 0), found.span()))
        elif found["label"]:
            shape.successors.append(Successor(found[0], found.span()))
        elif found["region"]:
            arguments = tuple((Binding(use.slot, use.span, at), UNKNOWN) for at, use in enumerate(shape.uses))
            shape.regions.append(RegionHead(len(shape.regions), arguments, found.span()))
    shape.operand_types = [UNKNOWN] * len(shape.uses)
    named = sum(binding.size for binding in shape.bindings)
    if named > limits.RESULTS and not shape.invalid:
        shape.problems.append(Problem(shape.name_span, Code.LIMIT, limits.TOO_MANY_RESULTS))
    shape.result_types = [UNKNOWN] * min(named, limits.RESULTS + len(shape.bindings))
    may_define = shape.has_trait("Symbol") if shape.spec else not shape.bindings
    if may_define and (symbol := _DEFINED_SYMBOL.match(shape.text, shape.name_span[1])):
        with _reporting(Parsed("")):
            shape.symbol = symbol_value(symbol[1])


def _is_past_limit(parsed: Parsed) -> bool:
    return any(problem.code is Code.LIMIT for problem in parsed.problems)


def _label(text: str, environment: Environment) -> LabelShape:
    shape = LabelShape(text)
    parser = StatementParser(shape, environment)
    with _reporting(shape):
        shape.label = parser.successor()
        arguments = parser.delimited("(", parser.argument) if parser.peek("(") else []
        shape.arguments = [(Binding(a.name.slot, a.name.span, at), a.type) for at, a in enumerate(arguments)]
        parser.expect(":", " after block name")
        _check_end(parser)
    if shape.problems and not shape.arguments:
        shape.arguments = [(Binding(slot, (at, at + 1), slot), UNKNOWN) for at, slot in parser.slots.items()]
    return shape


def _alias(text: str, environment: Environment) -> AliasShape:
    shape = AliasShape(text)
    parser = StatementParser(shape, environment)
    name = parser.match(_ALIAS)
    assert name  # the scanner saw it
    shape.name, is_type = name[0], text[0] == "!"
    shape.value = ForeignType(shape.name) if is_type else ForeignAttr(shape.name)  # so that its users stay quiet
    with _reporting(shape):
        if "." in shape.name:
            noun = "type" if is_type else "attribute"
            raise parser.error(f"{noun} names with a '.' are reserved for dialect-defined names", 0)
        parser.expect("=")
        shape.value = parser.type() if is_type else parser.attribute()
        _check_end(parser, "builtin")
    built_on = map(environment.alias, environment.aliases_asked())
    if _is_past_limit(shape) or any(isinstance(each, OversizedType | OversizedAttr) for each in built_on):
        shape.value = OversizedType(shape.name) if is_type else OversizedAttr(shape.name)  # one error for a whole chain
    return shape
