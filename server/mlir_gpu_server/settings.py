"""Settings, from the editor, `mlir-gpu.toml`, a comment in the file, or flags."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from os.path import abspath, isfile
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from mlir_gpu_grammar.catalog import VERSIONS
from mlir_gpu_grammar.problems import Code, Severity
from mlir_gpu_lowering.backend.chips import VENDORS, chip_exists

if TYPE_CHECKING:
    from mlir_gpu_grammar.document.document import Diagnostic

PROJECT_FILE = "mlir-gpu.toml"
VERSION_CHOICES = ("auto", *VERSIONS)
EDITOR_KEYS = ("mlirVersion", "target", "backendChecks", "disabledCodes")
_FILE_KEYS = ("mlir-version", "target", "backend-checks", "disabled-codes")
_COMMENT_KEYS = ("version", "target", "", "disable")
_CLIENT_KEYS = ("serverPath", "trace")  # an editor's own business
_COMMENT = re.compile(r"//\s*mlir-gpu:(.*)")
_CHIP = re.compile(r"sm_\d+[af]?|gfx[\da-f]+(?:-generic|-\d-generic|-strict)?")
_UNQUOTED = re.compile(r"^[ \t]*([\w-]+)[ \t]*=[ \t]*(?!true|false)([a-zA-Z][\w-]*|\d+-\d+)[ \t]*(?:#.*)?$", re.M)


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


# Values


def _by_age(chip: str) -> tuple[bool, int, str]:
    """The letter of `sm_90a` is a suffix, while that of `gfx90a` is a digit."""
    return "-" in chip, len(chip.rstrip("af") if chip.startswith("sm_") else chip), chip


CHIP_CHOICES = tuple(chip for vendor in VENDORS for chip in sorted(vendor.chips, key=_by_age))


def version(value: Any) -> str:
    """The number 22 is as good as the text."""
    if (text := str(value)) not in VERSION_CHOICES:
        within = next((each for each in VERSIONS if re.search(rf"(?<![\d.]){each}(?!\d)", text)), None)
        meant = within or _closest(text, ["auto"])  # a version that only looks like another is not meant for it
        raise SettingError(f"must be one of {', '.join(VERSION_CHOICES)}, not {_shown(value)}{_advice(meant)}")
    return text


def chip(value: Any) -> str:
    if not isinstance(value, str) or not _CHIP.fullmatch(value):
        advice = _advice(_closest(value, CHIP_CHOICES))
        raise SettingError(f"must be a chip such as sm_90a or gfx942, not {_shown(value)}{advice}")
    return value


def _when_to_check(value: Any) -> str:
    if value not in (choices := ("save", "off")):
        meant = choices[not value] if isinstance(value, bool) else _closest(value, choices)
        raise SettingError(f"must be one of {', '.join(choices)}, not {_shown(value)}{_advice(meant)}")
    return str(value)


def _codes(value: Any) -> frozenset[str]:
    if not isinstance(value, list):
        raise SettingError(f"must be a list of diagnostic codes, not {_shown(value)}")
    if unknown := [code for code in value if code not in list(Code)]:
        meant = _closest(unknown[0], [code.value for code in Code])
        raise SettingError(f"has no code {_shown(unknown[0])}{_advice(meant)}")
    return frozenset(value)


_PARSERS: tuple[Callable[[Any], Any], ...] = (version, chip, _when_to_check, _codes)


# Complaints


def _shown(value: object) -> str:
    """As the user wrote it, not as Python would."""
    return repr(value) if isinstance(value, str) else str(value).lower() if isinstance(value, bool) else str(value)


def _closest(wrong: object, choices: Iterable[str]) -> str | None:
    from difflib import get_close_matches  # not at start-up

    by_letters = {_letters(each): each for each in choices}
    return next((by_letters[each] for each in get_close_matches(_letters(wrong), by_letters, 1)), None)


def _letters(name: object) -> str:
    return re.sub(r"[\W_]", "", str(name).lower())


def _advice(meant: str | None) -> str:
    return f"; did you mean '{meant}'?" if meant else ""


def _unknown_key(key: str, keys: tuple[str, ...]) -> str:
    """It may be spelt as another source spells it."""
    spellings = (EDITOR_KEYS, _FILE_KEYS, _COMMENT_KEYS)
    here = {other: own for others in spellings for other, own in zip(others, keys, strict=True) if other}
    advice = _advice(here.get(_closest(key, here) or ""))
    return f"unknown setting '{key}'" + (advice or f"; the settings are {', '.join(filter(None, keys))}")


# Sources


def _read(values: Mapping[str, Any], keys: tuple[str, ...], where: str) -> tuple[Settings, list[str]]:
    """The good values still count when others are wrong."""
    found, complaints = {}, []
    for key, value in values.items():
        if not key or key not in keys:
            complaints.append(_unknown_key(key, keys))
        elif value not in (None, ""):
            try:
                found[Settings._fields[keys.index(key)]] = _PARSERS[keys.index(key)](value)
            except SettingError as error:
                complaints.append(f"'{key}' {error}")
    if (target := found.get("target")) and not chip_exists(target):  # it is kept, since it may be a new one
        advice = _advice(_closest(target, CHIP_CHOICES))
        complaints.append(f"LLVM knows no chip '{target}', so no op is checked against this target{advice}")
    return Settings(**found), [f"{where}: {complaint}" for complaint in complaints]


def from_editor(values: object) -> tuple[Settings, list[str]]:
    pairs = values.items() if isinstance(values, dict) else ()
    ours = {key: value for key, value in pairs if key.partition(".")[0] not in _CLIENT_KEYS}
    return _read(ours, EDITOR_KEYS, "mlir-gpu settings")


def project_file(source: Path) -> Path | None:
    return next(filter(isfile, (folder / PROJECT_FILE for folder in Path(abspath(source)).parents)), None)


def from_project(source: Path) -> tuple[Settings, list[str]]:
    return from_file(path) if (path := project_file(source)) else (Settings(), [])


def from_file(path: Path) -> tuple[Settings, list[str]]:
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        return _read(tomllib.loads(text), _FILE_KEYS, str(path))
    except OSError as error:
        return Settings(), [f"{path}: cannot be read: {error.strerror}"]
    except tomllib.TOMLDecodeError as error:
        advice = _advice(f'{bare[1]} = "{bare[2]}"' if (bare := _UNQUOTED.search(text)) else None)
        return Settings(), [f"{path}: not valid TOML: {error}{advice}"]


def from_comment(comment: str) -> tuple[Settings, list[str]]:
    found = _COMMENT.search(comment)
    pairs = (word.partition("=") for word in (found[1].split() if found else ()))
    values = {key: value.split(",") if key == "disable" else value or "?" for key, _, value in pairs}
    return _read(values, _COMMENT_KEYS, "mlir-gpu comment")
