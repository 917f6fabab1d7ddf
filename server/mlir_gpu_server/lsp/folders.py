"""The folders on disk that the client has open."""

from __future__ import annotations

from pathlib import Path

from pygls.uris import to_fs_path

from .session import Session


def workspace_folders(session: Session) -> list[Path]:
    workspace = session.server.workspace
    uris = [folder.uri for folder in workspace.folders.values()] or [workspace.root_uri]
    return [Path(path).absolute() for uri in uris if uri and (path := to_fs_path(uri))]
