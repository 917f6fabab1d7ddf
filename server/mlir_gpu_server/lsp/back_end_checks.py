"""Runs the back-end checks of a file that was opened or saved, out of the way of typing.

Lowering and publishing take turns with the reader, through the scheduler. Compiling has a lane of its own.
"""

from __future__ import annotations

import logging
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from ..lingering import Lingering
from .open_file import OpenFile

if TYPE_CHECKING:
    from mlir_gpu_lowering.backend.process import Worker
    from mlir_gpu_lowering.backend.review import Review

    from ..hazards.back_end.draft import Draft
    from .session import Session

_DELAY = 0.1  # seconds; the quicker checks go first


class BackEndChecks:
    """Its methods are called during a turn, except for `_compile`."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._running: dict[str, ExitStack] = {}  # closing one stops all that its check has started

    def start(self, file: OpenFile) -> None:
        self.cancel(file.uri)
        run = self._running[file.uri] = ExitStack()
        self._step(file, run, partial(self._begin, file, run), _DELAY)

    def cancel(self, uri: str) -> None:
        if run := self._running.pop(uri, None):
            run.close()

    def _begin(self, file: OpenFile, run: ExitStack) -> None:
        from ..hazards.back_end import applies_to
        from .progress import Progress

        source = file.source
        if not applies_to(source):
            had_any = any(source.back_end_warnings) or any(source.kernel_usage)
            source.back_end_warnings = source.kernel_usage = Lingering(source.document.buffer)
            if had_any:
                self._publish(file)
            return
        name = unquote(file.uri.rpartition("/")[2])
        run.callback(Progress(self._session.client, "Compiling kernels", name).end)
        self._step(file, run, partial(self._lower, file, run))

    def _lower(self, file: OpenFile, run: ExitStack) -> None:
        from ..hazards.back_end.draft import Draft

        work = partial(self._compile, file, run, Draft(file.source), self._session.client.folders)
        run.callback(self._session.lane("checks").submit(work).cancel)

    def _compile(self, file: OpenFile, run: ExitStack, draft: Draft, workspace: list[Path], worker: Worker) -> None:
        try:
            then = partial(self._finish, file, draft, draft.review(worker, workspace))
        except Exception:
            logging.getLogger(__name__).exception("a back-end check failed; please report it")
            then = partial(self.cancel, file.uri)
        with self._session.scheduler.aside():
            self._step(file, run, then)

    def _finish(self, file: OpenFile, draft: Draft, reviews: list[Review]) -> None:
        source = file.source
        if source.find_hazards():
            self._session.publish(file)
        before = list(source.back_end_warnings)
        draft.apply(reviews)
        self._publish(file, before != list(source.back_end_warnings))
        self.cancel(file.uri)

    def _step(self, file: OpenFile, run: ExitStack, work: Callable[[], None], delay: float = 0) -> None:
        """As the next job of this check, unless that has been cancelled."""

        def contained() -> None:
            try:
                work()
            except Exception:
                logging.getLogger(__name__).exception("a back-end check failed; please report it")
                run.close()

        if self._running.get(file.uri) is run:
            key = object()
            run.callback(self._session.scheduler.drop, key)
            self._session.scheduler.later(key, delay, contained, file.stamp)

    def _publish(self, file: OpenFile, warnings_changed: bool = True) -> None:
        if warnings_changed:
            self._session.publish(file)
        if self._session.client.can("workspace.codeLens.refreshSupport"):
            self._session.client.ask("workspace/codeLens/refresh")
