"""The target and the MLIR version in force, for a status bar, and the user's choice of them."""

from __future__ import annotations

from collections.abc import Callable

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidParams

from mlir_gpu_grammar.document.buffer import Position
from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_lowering.backend import targets
from mlir_gpu_lowering.units import unit_around, units_of

from ... import settings
from ...source_file import SourceFile
from ..params import read
from ..positions import Json
from ..session import Session
from . import command


@command("mlir-gpu.status")
def status(session: Session, request: Json) -> Json:
    file, at = session.file(str(request.get("uri"))), request.get("position")
    position = file.positions.from_client(read(at, lsp.Position, "'position'")) if at is not None else Position(0, 0)
    source = file.source
    sources = {"chosen": source.flags, "comment": source.comment, **session.configuration.sources(file.uri)}
    target, is_in_ir = _target_at(source, position, anywhere=not at)
    target_source = "ir" if is_in_ir else next((name for name, each in sources.items() if each.target), None)
    version_source = next((name for name, each in sources.items() if each.mlir_version), None)
    session.look_at_settings_soon()  # the user may be back from editing `mlir-gpu.toml`
    return {
        "target": target,
        "targetSource": target_source if target else None,
        "version": source.document.section_at(position).version,
        "versionSource": version_source if source.settings.pinned_version else "auto",
        "chips": settings.CHIP_CHOICES,
        "versions": settings.VERSION_CHOICES,
    }


@command("mlir-gpu.choose")
def choose(session: Session, request: Json) -> None:
    file = session.file(str(request.get("uri")))
    before = file.source.flags
    file.source.flags = before._replace(
        target=_choice(request, "target", settings.chip, before.target),
        mlir_version=_choice(request, "version", settings.version, before.mlir_version),
    )
    session.reconfigure(file)


def _choice(request: Json, key: str, parse: Callable[[object], str], before: str | None) -> str | None:
    if (value := request.get(key)) is None:
        return before
    try:
        return None if value == "" else parse(value)
    except settings.SettingError as error:
        raise JsonRpcInvalidParams(f"'{key}' {error}") from None


def _target_at(source: SourceFile, position: Position, anywhere: bool) -> tuple[str | None, bool]:
    """With whether it is the IR's. Outside all code, the first module that names a chip speaks for the rest."""
    document, options = source.document, source.options()
    if options.target:
        return options.target, False
    statement = document.statement_at(position)
    node = statement.node or (statement.region_after.owner if statement.region_after else None)
    op = node if node is None or isinstance(node, Operation) else node.region.owner
    if op and op.name != "builtin.module" and not anywhere:
        named = targets.named_in_ir(document, unit_around(op))
        chip = None if named else targets.target_of(document, op, options)[1]
    else:
        sections = document.sections if anywhere else [document.section_at(position)]
        units = (unit for section in sections for unit in units_of(section))
        named = next(filter(None, (targets.named_in_ir(document, unit) for unit in units)), [])
        chip = options.fallback_target
    return (named[0].chip, True) if named else (chip or None, False)
