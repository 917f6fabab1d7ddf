"""Steps that respell an op's name, a keyword, an attribute's name, an enum's case, or a type."""

from __future__ import annotations

import re
from collections.abc import Iterator

from mlir_gpu_grammar.catalog import DIALECTS, dialect_of, in_any_version
from mlir_gpu_grammar.catalog.layers import tables
from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.problems import Code
from mlir_gpu_grammar.syntax.lexical import STRING, SUFFIX, SYMBOL, WORD

from .drafts import Change, Draft, Step
from .registry import Fault, Proposal, fixes
from .similarity import alike

# Ops that went, and the one that takes the same operands in their place.
_SUCCESSORS = {
    "nvvm.barrier0": "nvvm.barrier",
    "nvvm.cp.async.mbarrier.arrive.shared": "nvvm.cp.async.mbarrier.arrive",
    "nvvm.mbarrier.arrive.expect_tx.shared": "nvvm.mbarrier.arrive.expect_tx",
    "nvvm.mbarrier.arrive.nocomplete.shared": "nvvm.mbarrier.arrive.nocomplete",
    "nvvm.mbarrier.arrive.shared": "nvvm.mbarrier.arrive",
    "nvvm.mbarrier.init.shared": "nvvm.mbarrier.init",
    "nvvm.mbarrier.inval.shared": "nvvm.mbarrier.inval",
    "nvvm.mbarrier.test.wait.shared": "nvvm.mbarrier.test.wait",
    "nvvm.mbarrier.try_wait.parity.shared": "nvvm.mbarrier.try_wait.parity",
    "rocdl.waitcnt": "rocdl.s.waitcnt",
    "llvm.mlir.null": "llvm.mlir.zero",
    "llvm.intr.experimental.stepvector": "llvm.intr.stepvector",
    "arith.maxf": "arith.maximumf",
    "arith.minf": "arith.minimumf",
}
_COMMON_WORDS = (  # those of types, literals and hand-written syntax, which no op's format lists
    *("i1", "i8", "i16", "i32", "i64", "f16", "bf16", "f32", "f64", "index", "vector", "memref", "tensor"),
    *("ptr", "struct", "array", "dense", "true", "false", "attributes", "kernel", "step", "iter_args", "private"),
    *("strided", "offset", "distinct", "affine_map", "workgroup", "loc"),
)
_WORD_START = r"(?:(?<![\w?])|(?<=[\d?]x))"  # the element type in `4xf32` is a word too
_TOKEN = re.compile(rf'{SYMBOL}|\^{SUFFIX}|(?P<quote>")?{_WORD_START}(?P<word>[!#]?{WORD})(?(quote)")|{STRING}')
_LISTED = re.compile(r"(?:one of:? \[?|for attribute '\w+' \[)([\w.:, ]+)")
_WORDS_TRIED = 12  # the nearest to the error


def op_names(draft: Draft) -> Iterator[Step]:
    shape, problem = draft.shape, draft.problem
    if not shape or shape.spec or not problem or problem.code is not Code.UNKNOWN_OP:
        return
    start, end = shape.name_span
    span = (start + shape.generic, end - shape.generic)
    written = draft.text[slice(*span)]
    if successor := _SUCCESSORS.get(written):
        yield Step(f"Replace with '{successor}'", Change(span, successor), 0.1)
    elif not in_any_version(written):  # an op of another version is no slip, and one that looks like it is no fix
        for name, doubt in alike(written.removeprefix(prefix := _prefix(written)), _names_after(draft, prefix), 5):
            yield Step(f"Change to '{prefix}{name}'", Change(span, prefix + name), doubt)
        for dialect in sorted(DIALECTS):
            if draft.catalog.op(name := f"{dialect}.{written.removeprefix(prefix)}"):
                yield Step(f"Change to '{name}'", Change(span, name), 0.15)


def _prefix(name: str) -> str:
    return name[: name.find(".") + 1]


def _names_after(draft: Draft, prefix: str) -> list[str]:
    dialect = prefix[:-1] or draft.node.region.default_dialect
    names = [name.partition(".")[2] for name in tables(draft.catalog.version, dialect)["ops"]]
    return names if prefix else [*(name for name in names if "." not in name), *draft.catalog.op_names()]


@fixes(Code.UNKNOWN_OP)
def _stray_op_name(fault: Fault) -> Iterator[Proposal]:
    """A misspelt name without a dialect, such as `retrun`, is read as the end of the op before it."""
    op = fault.node
    if isinstance(op, Operation) and fault.span[0] > op.shape.name_span[1]:
        names = _names_after(Draft(op, op.region.section.version, op.text), "")
        for name, doubt in alike(op.text[slice(*fault.span)], names):
            yield Proposal(f"Change to '{name}'", fault.edits(fault.span, name), doubt)


@fixes(Code.FOREIGN_DIALECT)
def _dialect(fault: Fault) -> Iterator[Proposal]:
    op = fault.node
    if not isinstance(op, Operation):
        return
    written, start = dialect_of(op.name), op.shape.name_span[0] + op.shape.generic
    for dialect, doubt in alike(written, DIALECTS):
        name = dialect + op.name[len(written) :]
        if doubt <= 0.25 and op.region.section.catalog.op(name):
            yield Proposal(f"Change to '{name}'", fault.edits((start, start + len(written)), dialect), doubt)


def respellings(draft: Draft) -> Iterator[Step]:
    problem, shape = draft.problem, draft.shape
    if not problem or (shape and not shape.spec and problem.code is Code.UNKNOWN_OP):
        return
    listed = _LISTED.search(problem.message)
    cases = listed[1].split(", ") if listed else []
    known = {*_vocabulary(draft), *cases}
    tokens = _TOKEN.finditer(draft.text, shape.name_span[1] if shape else 0)
    words = sorted((each for each in tokens if each["word"]), key=lambda each: abs(each.start() - problem.span[0]))
    unread = problem.code in (Code.SYNTAX, Code.UNKNOWN_OP)  # else a known word was meant, even if it breaks a rule
    for word in words[:_WORDS_TRIED]:
        at_fault = unread and word.start() <= problem.span[0] < word.end()
        is_key = draft.text[: word.start()].rstrip().endswith(("{", ",", "<"))
        if not (at_fault or is_key or not shape or shape.opaque) or (word["word"] in known and not at_fault):
            continue
        prefix, names = _dialect_values(draft, word["word"]) if word["word"][0] in "!#" else ("", known)
        for name, doubt in alike(word["word"].removeprefix(prefix), names):
            yield Step(f"Change to '{prefix}{name}'", Change(word.span("word"), prefix + name), doubt)
        for case in cases if at_fault else ():
            yield Step(f"Change to '{case}'", Change(word.span("word"), case), 1)


def _dialect_values(draft: Draft, written: str) -> tuple[str, set[str]]:
    """The `!dialect.` of an unknown type or attribute, and what may follow it."""
    dialect = dialect_of(written[1:])
    if dialect not in DIALECTS or draft.catalog.value(written):
        return "", set()
    names = tables(draft.catalog.version, dialect)["types" if written[0] == "!" else "attributes"]
    return _prefix(written), {name.partition(".")[2] for name in names}


def _vocabulary(draft: Draft) -> Iterator[str]:
    yield from _COMMON_WORDS
    if spec := draft.spec:
        yield from re.findall(rf"`({WORD})`", spec.format)
        yield from spec.attributes
        for declared in spec.attributes.values():
            yield from enum.cases if (enum := draft.enum_of(declared)) else ()
    for sigil, dialect, mnemonic in re.findall(r"([!#])(\w+)([.<]\w+)", draft.text):
        if value := draft.catalog.value(f"{sigil}{dialect}.{mnemonic[1:]}"):
            yield from value.parameters
        elif mnemonic[0] == "<":  # as in `#nvvm<shfl_kind bfly>`
            yield from _dialect_values(draft, f"{sigil}{dialect}.{mnemonic[1:]}")[1]
