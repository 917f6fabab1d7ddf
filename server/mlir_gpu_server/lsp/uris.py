from __future__ import annotations

from pathlib import Path

from pygls.uris import to_fs_path


def path_of(uri: str) -> Path | None:
    """None for an untitled buffer, a file in git's history, and whatever else is not on the disk."""
    try:
        path = to_fs_path(uri)
    except ValueError:  # as for an unclosed `[`
        return None
    return Path(path).absolute() if path else None
