"""Settings, from the editor, `mlir-gpu.toml`, a comment in the file, or flags."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from mlir_gpu_grammar.catalog import VERSIONS
from mlir_gpu_grammar.problems import Code, Severity
from mlir_gpu_lowering.backend.chips import chip_exists

if TYPE_CHECKING:
    from mlir_gpu_grammar.document.document import Diagnostic

PROJECT_FILE = "mlir-gpu.toml"
VERSION_CHOICES = ("auto", *VERSIONS)
_COMMENT = re.compile(r"//\s*mlir-gpu:(.*)")
_CHIP = re.compile(r"sm_\d+[af]?|gfx[\da-f]+(?:-generic|-\d-generic)?")


class SettingError(ValueError):
    pass


class Settings(NamedTuple):
    """None means that this source does not say."""

    mlir_version: str | None = None
    target: str | None = None
    backend_checks: str | None = None
    disabled_codes: frozenset[str] | None = None

    def over(self, weaker: Settings) -> Settings:
        return Settings(*(other if own is None else own for own, other in zip(self, weaker, strict=True)))  # type: ignore[arg-type]

    def shows(self, problem: Diagnostic) -> bool:
        """Of a preview. An error there explains a gap, so it is never hidden."""
        return problem.severity == Severity.ERROR or problem.code not in (self.disabled_codes or ())

    @property
    def pinned_version(self) -> str | None:
        return None if self.mlir_version == "auto" else self.mlir_version


def _one_of(*choices: str) -> Callable[[Any], str]:
    def parse(value: Any) -> str:
        if str(value) not in choices:
            raise SettingError(f"must be one of {', '.join(choices)}, not {value!r}")
        return str(value)

    return parse


def chip(value: Any) -> str:
    if not isinstance(value, str) or not _CHIP.fullmatch(value):
        raise SettingError(f"must be a chip such as sm_90a or gfx942, not {value!r}")
    return value


def _codes(value: Any) -> frozenset[str]:
    if not isinstance(value, list):
        raise SettingError(f"must be a list of diagnostic codes, not {value!r}")
    if unknown := [code for code in value if code not in list(Code)]:
        raise SettingError(f"has no code {unknown[0]!r}")
    return frozenset(value)


_PARSERS: tuple[Callable[[Any], Any], ...] = (_one_of(*VERSION_CHOICES), chip, _one_of("save", "off"), _codes)
_EDITOR_KEYS = ("mlirVersion", "target", "backendChecks", "disabledCodes")
_FILE_KEYS = ("mlir-version", "target", "backend-checks", "disabled-codes")
_COMMENT_KEYS = ("version", "target", "", "disable")


def _read(values: Mapping[str, Any], keys: tuple[str, ...], where: str) -> tuple[Settings, list[str]]:
    """The good values still count when others are wrong."""
    found, complaints = {}, []
    for key, value in values.items():
        if not key or key not in keys:
            complaints.append(f"{where}: unknown setting '{key}'; the settings are {', '.join(filter(None, keys))}")
        elif value not in (None, ""):
            try:
                found[Settings._fields[keys.index(key)]] = _PARSERS[keys.index(key)](value)
            except SettingError as error:
                complaints.append(f"{where}: '{key}' {error}")
    if (target := found.get("target")) and not chip_exists(target):  # it is kept, since it may be a new one
        complaints.append(f"{where}: LLVM knows no chip '{target}', so no op is checked against it")
    return Settings(**found), complaints


def from_editor(values: object) -> tuple[Settings, list[str]]:
    """Keys that are the client's own business, such as the server's path, are passed over."""
    known = {key: value for key, value in values.items() if key in _EDITOR_KEYS} if isinstance(values, dict) else {}
    return _read(known, _EDITOR_KEYS, "mlir-gpu settings")


def from_project(source: Path) -> tuple[Settings, list[str]]:
    path = next(
        (folder / PROJECT_FILE for folder in source.absolute().parents if (folder / PROJECT_FILE).is_file()), None
    )
    try:
        return _read(tomllib.loads(path.read_text(encoding="utf-8-sig")) if path else {}, _FILE_KEYS, str(path))
    except (OSError, ValueError) as error:
        return Settings(), [f"{path}: {error}"]


def from_comment(comment: str) -> tuple[Settings, list[str]]:
    found = _COMMENT.search(comment)
    pairs = (word.partition("=") for word in (found[1].split() if found else ()))
    values = {key: value.split(",") if key == "disable" else value or "?" for key, _, value in pairs}
    return _read(values, _COMMENT_KEYS, "mlir-gpu comment")
