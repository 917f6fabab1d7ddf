"""What must hold for any text. Each takes `(rng, text, corpus)` and raises if it does not."""

import re
import time

from mlir_gpu_grammar.catalog import VERSIONS
from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.problems import Code, Severity
from mlir_gpu_lowering.backend.newer_attributes import respelled
from mlir_gpu_lowering.backend.process import WORKER, RejectedError
from mlir_gpu_lowering.llvmir.intrinsic_names import OTHER_TARGET
from mlir_gpu_lowering.preview import lower
from mlir_gpu_server.features import completion, fixes, hover, inlay_hints, rewrites, semantic_tokens, signatures
from mlir_gpu_server.features.edits import applied
from mlir_gpu_server.features.formatting import format_lines
from mlir_gpu_server.features.migration.files import migrated
from mlir_gpu_server.features.navigation import folding, names, outline, rename, selection
from mlir_gpu_server.features.silencing import silencing
from mlir_gpu_server.settings import Settings
from mlir_gpu_server.source_file import SourceFile

from .mutations import MUTATIONS

_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*"|//.*|[\w$.]+|->|[^ \t]')

_CHANGED_SINCE_22 = re.compile(
    r"Intrinsic has incorrect|intrinsic signature|not mangled|atomicrmw fm..imumnum|\bb\d+\b"
)
# Other targets' intrinsics cannot be checked, a warning explains the alloca, and a target sets an address's width.
_LEFT_AS_MLIR_WRITES_IT = re.compile(rf"@{OTHER_TARGET}|alloca on amdgpu|(?s:(?:ptrmask|PtrToAddr).*addrspace)")


def checks(rng, text, corpus):
    source = SourceFile(text, Settings(rng.choice([None, *VERSIONS]), rng.choice([None, "sm_80", "sm_100a", "gfx942"])))
    source.find_hazards()
    _assert_sound(source.document, source.diagnostics() + source.surprises())


def formatting(rng, text, corpus):
    document = Document(text)
    once = _applied(document, format_lines(document))
    assert _TOKEN.findall(once) == _TOKEN.findall(_text(document)), "formatting changes the tokens"
    assert not format_lines(again := Document(once)), "formatting again changes more"
    assert bool(_errors(again)) == bool(_errors(document)), "formatting changes the verdict"


def lowering(rng, text, corpus):
    document = Document(text, rng.choice([None, "22"]))
    _assert_sound(document, lower(document, "mlir").problems)
    preview = lower(document, "llvm")
    _assert_sound(document, preview.problems)
    for module in preview.modules:
        assert len(module.source_lines) == module.text.count("\n"), "lines and their origins differ in number"
        try:
            WORKER.ask(time.monotonic() + 60, text="\n".join(map(respelled, module.text.split("\n"))), emit="parsed")
        except RejectedError as error:
            later = any(section.version != "22" for section in document.sections)
            if (later and _CHANGED_SINCE_22.search(str(error))) or _LEFT_AS_MLIR_WRITES_IT.search(str(error)):
                continue
            raise AssertionError(f"LLVM rejects it: {re.sub(r'(?s)^.*?error: ', '', str(error))}") from None


def migration(rng, text, corpus):
    document, target = Document(text), rng.choice(VERSIONS)
    edits, problems = migrated(document, target)
    _assert_sound(document, problems)
    after = Document(_applied(document, edits), target)
    assert problems or not _errors(after), "migration leaves an error that it does not report"


def whole_file_features(rng, text, corpus):
    document = Document(text)
    everything = Range(Position(0, 0), Position(len(document.buffer.lines), 0))
    folding.folds(document)
    outline.outline(document)
    inlay_hints.hints_in(document, everything)
    assert min(semantic_tokens.semantic_tokens(document, len), default=0) >= 0, "semantic tokens are out of order"


def features_at_positions(rng, text, corpus):
    document = Document(text)
    near_errors = [each.range.end for each in document.diagnostics()[:2]]
    for position in [*near_errors, *(_position(rng, document) for _ in range(4))]:
        hover.hover(document, position)
        completion.complete(document, position)
        signatures.signature_at(document, position)
        selection.selections(document, position)
        if mention := names.mention_at(document, position):
            names.definition_of(document, mention.entity)
            assert mention.range in names.references_to(document, mention.entity, True), "a name is not its own use"


def renaming(rng, text, corpus):
    document = Document(text)
    for position in (_position(rng, document, "[%@^#!]") for _ in range(2)):
        try:
            edits = rename.rename(document, position, "renamed")
        except rename.RenameError:
            continue
        after = Document(_applied(document, edits))
        assert _errors(document) or not _errors(after), "renaming breaks a valid file"


def actions(rng, text, corpus):
    source = SourceFile(text, Settings())
    source.find_hazards()
    document, found = source.document, source.diagnostics()
    for diagnostic in rng.sample(found, min(3, len(found))):
        mending = fixes.fixes_for(document, diagnostic, rewrites.rewrites_mending(document, diagnostic))
        for action in filter(None, [*mending, silencing(document, diagnostic)]):
            _applied(document, action.edits)
    position = _position(rng, document)
    for action in rewrites.rewrites_at(document, Range(position, position)):
        after = _applied(document, action.edits)
        if action.title.startswith("Convert") and not _errors(document):
            assert not _errors(Document(after)), "an op's other form is not valid"


def editing(rng, text, corpus):
    """After each burst of edits, with every check on and the version on `auto`, a file says what a fresh one says."""
    source, history = SourceFile(text, Settings()), [text]
    source.find_hazards()
    for _ in range(4):
        for _ in range(rng.choice([1, 1, 1, 2, 4, 12])):
            old = _text(source.document)
            # Going back keeps the text near valid, where the most can go stale.
            new = rng.choice(history) if rng.random() < 0.3 else rng.choice(MUTATIONS)(rng, old, corpus)
            source.document.change_text(*_change(old, new))
            history.append(_text(source.document))
        source.settle()
        if rng.random() < 0.8:  # the warnings may miss a turn, as they do while someone types
            kept, fresh = _said(source), _said(SourceFile(history[-1], Settings()))
            assert kept == fresh, f"edits leave it stale: {sorted(set(kept) ^ set(fresh), key=str)}\n{history!r}"


PROPERTIES = {
    each.__name__: each
    for each in (
        *(checks, formatting, lowering, migration),
        *(whole_file_features, features_at_positions, renaming, actions, editing),
    )
}


def _said(source):
    source.find_hazards()
    return [*(section.version for section in source.document.sections), *source.diagnostics(), *source.surprises()]


def _change(old, new):
    """The smallest one that makes `new` of `old`."""
    shorter = min(len(old), len(new))
    start = next((at for at in range(shorter) if old[at] != new[at]), shorter)
    kept = next((at for at in range(shorter - start) if old[-1 - at] != new[-1 - at]), shorter - start)
    return Range(_position_of(old, start), _position_of(old, len(old) - kept)), new[start : len(new) - kept]


def _position_of(text, offset):
    return Position(text.count("\n", 0, offset), offset - text.rfind("\n", 0, offset) - 1)


def _position(rng, document, after="."):
    text = _text(document)
    return _position_of(text, rng.choice([found.end() for found in re.finditer(after, text)] or [0]))


def _text(document):
    return "\n".join(document.buffer.lines)


def _errors(document):
    return [each for each in document.diagnostics() if each.severity == Severity.ERROR]


def _applied(document, edits):
    ends = [end for edit in sorted(edits) for end in edit.range]
    assert ends == sorted(ends), "edits overlap"
    assert all(end == document.buffer.clamp(end) for end in ends), "an edit lies outside the text"
    return applied(_text(document), edits)


def _assert_sound(document, diagnostics):
    for (start, end), _, code, message, *_ in diagnostics:
        assert code != Code.INTERNAL and "mlir-gpu failed" not in message, message[message.find("mlir-gpu failed") :]
        assert start <= end == document.buffer.clamp(end), f"the range of a '{code}' lies outside the text"
