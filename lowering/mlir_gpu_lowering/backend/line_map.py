"""Carries line numbers through LLVM as debug locations, and takes every trace of them out of the result."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from .module_text import functions_in

Mapped = list[tuple[str, int | None]]  # output lines, each with the index of the input line behind it

FILE = "mlir-gpu-line"
_FIRST_NODE = 1_000_000_000  # above the module's own metadata
_CONTINUATION = ("    ", "  ]")
_VERSION_FLAG = '!{i32 2, !"Debug Info Version", i32 3}'
_LOC = re.compile(r"\s*\.loc\s+\d+\s+(\d+)")
_DEBUG_LINE = re.compile(r"\s*(?:\.file\s|\.cfi_|(?:\$L__|\.L)(?:tmp|func_begin)\d+:|\$L__func_end\d+:)")
_DEBUG_SECTION = re.compile(r"(?ms)^\s*\.section\s+\.debug_\w+\s*\{.*?\}[ \t]*$")
_ASSEMBLY_INSTRUCTION = re.compile(r"\s+(?![./;\s])")
_FUNCTION_START = re.compile(r"-- Begin function (.*)")


def with_locations(lines: Sequence[str]) -> str:
    """Directives alone: full debug information would change the code.

    AMD's pass for fat pointers copies the compile unit. LLVM fails on that copy if the module lists only one unit.
    """
    file, unit, spare, flag, type_ = (f"!{_FIRST_NODE + offset}" for offset in range(5))
    unit_text = f"distinct !DICompileUnit(language: DW_LANG_C, file: {file}, emissionKind: DebugDirectivesOnly)"
    located = list(lines)
    nodes = [
        f'{file} = !DIFile(filename: "{FILE}", directory: "")',
        f"{unit} = {unit_text}",
        f"{spare} = {unit_text}",
        f"{type_} = !DISubroutineType(types: !{{}})",
        f"!llvm.dbg.cu = !{{{unit}, {spare}}}",
    ]
    if not any('!"Debug Info Version"' in line for line in lines if line.startswith("!")):
        nodes += [f"{flag} = {_VERSION_FLAG}", f"!llvm.module.flags = !{{{flag}}}"]
    for node, (_, numbers) in enumerate(functions_in(lines), _FIRST_NODE + 5):
        nodes.append(
            f'!{node} = distinct !DISubprogram(name: "f", file: {file}, line: {numbers.start + 1}, type: {type_}, '
            f"unit: {unit}, spFlags: DISPFlagDefinition)"
        )
        located[numbers.start] = f"{lines[numbers.start].removesuffix('{')}!dbg !{node} {{"
        for number in numbers[1:-1]:
            if lines[number].startswith("  ") and not lines[number + 1].startswith(_CONTINUATION):
                location = f", !dbg !DILocation(line: {number + 1}, scope: !{node})"
                located[number] = lines[number].replace("\n", location) + location
    return "\n".join(located + nodes)


def from_assembly(text: str, symbols: dict[str, int]) -> Mapped:
    """`symbols` has the line of each function."""
    mapped: Mapped = []
    current, inline = None, False
    for line in _DEBUG_SECTION.sub("", text).split("\n"):
        if found := _LOC.match(line):
            current = int(found[1]) - 1 if int(found[1]) else None
        elif found := _FUNCTION_START.search(line):
            current = None
            mapped.append((line, symbols.get(f"@{found[1]}")))
        elif not _DEBUG_LINE.match(line):
            current = None if line.startswith(".Lfunc_end") or "-- End function" in line else current
            inline &= not line.endswith("// end inline asm")
            is_code = _ASSEMBLY_INSTRUCTION.match(line) or (inline and line.strip())
            mapped.append((line, current if is_code else None))
            inline |= line.endswith("// begin inline asm")
    while mapped and not mapped[-1][0].strip():
        mapped.pop()
    return mapped


def from_llvm(text: str, reprint: Callable[[str], str]) -> Mapped:
    """`reprint` has LLVM drop the unused metadata and renumber the rest, which moves no line of a function."""
    numbers = dict(re.findall(r"(?m)^(!\d+) = (?:distinct )?!DI(?:Location|Subprogram)\(.*?\bline: (\d+)", text))
    flag = re.search(rf"(?m)^(!\d+) = {re.escape(_VERSION_FLAG)}", text)
    plain, origins = list[str](), list[int | None]()
    for line in text.split("\n"):
        found = re.search(r",? !dbg (!\d+)(?=[^\"]*$)", line)
        if line.startswith("!llvm.module.flags") and flag:
            others = [node for node in re.findall(r"!\d+", line) if node != flag[1]]
            line = f"!llvm.module.flags = !{{{', '.join(others)}}}" if others else ""
        plain.append("" if line.startswith("!llvm.dbg.cu") else line.replace(found[0], "") if found else line)
        number = int(numbers.get(found[1], 0)) if found else 0
        origins.append(number - 1 if number else None)
    return list(zip(reprint("\n".join(plain)).rstrip().split("\n"), origins, strict=False))
