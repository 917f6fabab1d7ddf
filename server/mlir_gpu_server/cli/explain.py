"""What a hover would say of a name, or else the names that it may stand for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from mlir_gpu_grammar.catalog import DIALECTS, PREFERRED_VERSION, VERSIONS, catalog, dialect_of
from mlir_gpu_grammar.catalog.layers import tables
from mlir_gpu_grammar.problems import Code

from .. import explanations
from ..features.fixes.similarity import alike
from ..features.hover.ops import details, overview, versions_with
from ..features.hover.words import describe_name, with_cases
from .inputs import project_settings
from .plain_text import rendered
from .terminal import Output
from .usage import UsageError

_SIGILS = ("", "!", "#")  # may be left out, since a shell acts on them


def explain(name: str, version: str | None, output: Output) -> int:
    name = name.strip('[]" ')  # as it is copied from a diagnostic, or from an op's generic form
    version = version or project_settings(Path("-")).mlir_version
    versions = [version] if version in VERSIONS else list(dict.fromkeys([PREFERRED_VERSION, *VERSIONS[::-1]]))
    if not (markdown := name and (_description(name, versions) or _listing(name, versions))):
        raise UsageError(_why_unknown(name, versions))
    output.print(rendered(markdown, output))
    return 0


def _description(name: str, versions: Sequence[str]) -> str:
    if code := explanations.of_code(name):
        return f"**`{name}`** (a diagnostic's code)\n\n{code.text.strip()}"
    if having := versions_with(name):
        if not (version := next((each for each in versions if each in having), None)):
            raise UsageError(f"MLIR {versions[0]} has no op '{name}'; it is in {' and '.join(having)}")
        others = [each for each in having if each != version]
        elsewhere = [f"Also in MLIR {' and '.join(others)}."] * bool(others)
        return "\n\n".join([overview(name, version), *details(name, version), *elsewhere])
    if enum := explanations.of_enum(name):
        return f"**`{name}`**\n\n{with_cases(enum)}"
    found = (describe_name(sigil + name, catalog(version)) for version in versions for sigil in _SIGILS)
    return next(filter(None, found), "")


def _listing(prefix: str, versions: Sequence[str]) -> str:
    if prefix in DIALECTS:
        prefix += "."
    names = sorted({name for name in _names(versions) if name.startswith(prefix)})
    summaries = (
        explanations.of_code(name) or explanations.of_op(name) or explanations.of_value(name) for name in names
    )
    lines = [
        f"- **{name}**" + (f": {each.summary}" if each else "") for name, each in zip(names, summaries, strict=True)
    ]
    return "\n".join([f"Names that start with `{prefix}`:", *lines]) if lines else ""


def _why_unknown(name: str, versions: Sequence[str]) -> str:
    names, bare = sorted(set(_names(versions))), name.lstrip("!#")
    meant = [each for each in names if each.endswith(f".{bare}")] or [each for each, _ in alike(name, names)]
    dialect = dialect_of(bare)
    message = f"no op, type, attribute or diagnostic code is named '{name}'"
    if bare != dialect and dialect not in DIALECTS:
        message += f", and mlir-gpu does not know the '{dialect}' dialect"
    return message + f"; did you mean {' or '.join(map(repr, meant))}?" * bool(meant)


def _names(versions: Sequence[str]) -> Iterator[str]:
    yield from map(str, Code)
    for version in versions:
        yield from catalog(version).op_names()
        for sigil, table in (("!", "types"), ("#", "attributes")):
            values = (sigil + name for dialect in DIALECTS for name in tables(version, dialect)[table])
            yield from (name for name in values if describe_name(name, catalog(version)))
