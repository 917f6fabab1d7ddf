"""Follows the editor's settings and each `mlir-gpu.toml` while the server runs."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from os.path import isfile
from pathlib import Path
from typing import Any

from lsprotocol import types as lsp

from .. import settings
from ..settings import Settings
from .client import Client
from .uris import path_of

_SECTION = "mlir-gpu"
_REGISTRATIONS = {
    lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES: {"watchers": [{"globPattern": f"**/{settings.PROJECT_FILE}"}]},
    lsp.WORKSPACE_DID_CHANGE_CONFIGURATION: {"section": _SECTION},
}


class Configuration:
    def __init__(self, client: Client, changed: Callable[[], None]) -> None:
        """`changed` is called whenever the client's news may have changed the surroundings of a file."""
        self._client = client
        self._changed = changed
        self._shown: dict[Path | None, list[str]] = {}  # the standing complaints of each file, and of the editor
        self._question: Future[Any] | None = None  # only the answer to the latest counts
        self._has_answered = False
        options = client.introduction.get("initializationOptions")
        self._read_editor(options.get(_SECTION, options) if isinstance(options, dict) else None)
        self.notifications: dict[str, Callable[[Any], None]] = {
            lsp.INITIALIZED: self._start,
            lsp.WORKSPACE_DID_CHANGE_CONFIGURATION: self._did_change_configuration,
            lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES: lambda _: changed(),
        }

    def surroundings(self, uri: str) -> Settings:
        return self._project(uri).over(self._editor)

    def sources(self, uri: str) -> dict[str, Settings]:
        """Of the surroundings, the stronger first."""
        return {"project": self._project(uri), "editor": self._editor}

    def _project(self, uri: str) -> Settings:
        """As the disk has it now. The file is so small that reading it costs little more than finding it."""
        self._shown = {path: shown for path, shown in self._shown.items() if not path or isfile(path)}
        if not (source := path_of(uri)) or not (path := settings.project_file(source)):
            return Settings()
        project, complaints = settings.from_file(path)
        self._show(path, complaints)
        return project

    def _start(self, _: lsp.InitializedParams) -> None:
        registrations = [
            {"id": method, "method": method, "registerOptions": options}
            for method, options in _REGISTRATIONS.items()
            if self._client.can(f"{method.replace('/', '.')}.dynamicRegistration")
        ]
        if registrations:
            self._client.ask(lsp.CLIENT_REGISTER_CAPABILITY, {"registrations": registrations})
        self._ask(at_start=True)

    def _did_change_configuration(self, params: lsp.DidChangeConfigurationParams) -> None:
        values = params.settings if isinstance(params.settings, dict) else {}
        if _SECTION in values or values.keys() & settings.EDITOR_KEYS:  # Helix leaves out the section's name
            self._question = None
            self._read_editor(values.get(_SECTION, values))
            self._changed()
        else:
            self._ask(at_start=False)

    def _ask(self, at_start: bool) -> None:
        if self._client.can("workspace.configuration"):
            self._question = self._client.ask(lsp.WORKSPACE_CONFIGURATION, {"items": [{"section": _SECTION}]})
            self._question.add_done_callback(partial(self._take_answer, at_start))

    def _take_answer(self, at_start: bool, question: Future[Any]) -> None:
        """A client with no such section answers null, or at the start an empty one, and its options then stand."""
        if question is not self._question or question.cancelled() or question.exception():
            return
        section = answer[0] if isinstance(answer := question.result(), list) and answer else None
        if self._has_answered or section or (section is not None and not at_start):
            self._has_answered = True
            self._read_editor(section)
            self._changed()

    def _read_editor(self, values: object) -> None:
        """They take the place of all earlier ones, or a setting could never be cleared."""
        self._editor, complaints = settings.from_editor(values)
        self._show(None, complaints)

    def _show(self, source: Path | None, complaints: list[str]) -> None:
        for complaint in complaints:
            if complaint not in self._shown.get(source, ()):
                self._client.show(lsp.MessageType.Warning, complaint)
        self._shown[source] = complaints
