from __future__ import annotations

from concurrent.futures import Future
from dataclasses import replace
from typing import TYPE_CHECKING

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidParams

from mlir_gpu_lowering import preview
from mlir_gpu_lowering.backend.options import EMITS, LEVELS

from ... import settings
from ..params import read
from ..positions import Json
from ..session import Session
from . import command

if TYPE_CHECKING:
    from mlir_gpu_lowering.backend.process import Worker


@command("mlir-gpu.lower")
def lower(session: Session, request: Json) -> Json | Future[Json]:
    """The back end can take long, so its part is done on another thread while edits go on."""
    file, at = session.file(str(request.get("uri"))), request.get("position")
    position = file.positions.from_client(read(at, lsp.Position, "'position'")) if at is not None else None
    emit, level, target = _asked(request)
    draft = preview.draft(file.document, emit, position, file.source.options(level, target))
    then, shows = replace(file, positions=file.positions.frozen()), file.source.settings.shows

    def finish(worker: Worker | None = None) -> Json:
        modules, problems = draft.finish(worker)
        return {
            "modules": [{"name": name, "text": text, "sourceLines": lines} for name, text, lines in modules],
            "version": then.version,
            "problems": then.diagnostics(filter(shows, problems)),
        }

    return session.lane("previews").submit(finish) if draft.jobs else finish()


def _asked(request: Json) -> tuple[str, int | None, str | None]:
    emit, level, target = request.get("emit", "llvm"), request.get("optLevel"), request.get("target")
    if emit not in EMITS:
        raise JsonRpcInvalidParams(f"'emit' must be one of {', '.join(EMITS)}, not {emit!r}")
    if level is not None and (type(level) is not int or level not in LEVELS):
        raise JsonRpcInvalidParams(f"'optLevel' must be a number from {LEVELS[0]} to {LEVELS[-1]}, not {level!r}")
    if level is not None and emit == "mlir":
        raise JsonRpcInvalidParams("'optLevel' does not apply to mlir")
    try:
        return emit, level, None if target in (None, "") else settings.chip(target)
    except settings.SettingError as error:
        raise JsonRpcInvalidParams(f"'target' {error}") from None
