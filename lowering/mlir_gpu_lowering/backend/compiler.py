"""Compiles one module as far as it goes. Nothing here reads the document, so it can run while that is edited."""

from __future__ import annotations

import re
import time
from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from mlir_gpu_grammar.problems import contained

from . import line_map, needs
from .chips import NVIDIA, VENDORS, Target
from .complaints import Complaint, read_complaint
from .equivalents import amd, nvidia  # noqa: F401 - they fill the table
from .equivalents.table import replacement_of
from .line_map import Mapped
from .module_text import Function, ModuleText
from .newer_attributes import respelled
from .newer_intrinsics import is_newer
from .process import WORKER, OutOfTimeError, RejectedError, UnavailableError, Worker
from .targets import Choice

TIME_LIMIT = 60.0  # seconds, for one module
_LIBRARIES = {"@__nv_": "libdevice", "@__ocml_": "ocml", "@__ockl_": "ockl"}
_DISGUISE = "@mlir_gpu.newer."  # keeps LLVM from reading a name as that of an intrinsic


class Remark(NamedTuple):
    line: int | None  # None for the module as a whole
    text: str
    chip: str = ""
    is_limit: bool = False  # of our back end, so it says nothing about the code


class Compiled(NamedTuple):
    lines: Mapped
    failures: list[Remark]
    notes: list[Remark]
    replaced: Collection[int] = ()  # the lines whose calls gave way to an equivalent


def compile_module(
    lines: Sequence[str], choice: Choice, assembly: bool, level: int, worker: Worker = WORKER
) -> Compiled:
    """A function that fails is left out, and the others still show."""
    compilation = _Compilation(lines, choice, assembly, level, worker)
    try:
        return Compiled(compilation.run(), compilation.failures, compilation.notes, compilation.replaced)
    except OutOfTimeError:
        reason = f"LLVM was stopped after {TIME_LIMIT:g} seconds"
    except UnavailableError as error:
        reason = f"the process that runs LLVM cannot start: {error}"
    except Exception as error:
        reason = contained(error, (0, 0)).message
    return Compiled([], [*compilation.failures, Remark(None, reason, compilation.target.chip, is_limit=True)], [])


class _Compilation:
    def __init__(self, lines: Sequence[str], choice: Choice, assembly: bool, level: int, worker: Worker) -> None:
        self._worker = worker
        self._module = ModuleText(list(map(respelled, lines)))
        self._choice, self._assembly, self._level = choice, assembly, level
        self._deadline = time.monotonic() + TIME_LIMIT
        self._shown = list(self._module.functions)
        self._features = [each for each in choice.features if not re.fullmatch(r"\+ptx\d+", each)]
        asked = max((int(each[4:]) for each in choice.features if each not in self._features), default=0)
        first = Target(choice.chips[0] if choice.named or assembly else "")
        self.target = next((each for each in first.versions() if each.ptx >= asked), first.versions()[-1])
        self.failures: list[Remark] = []
        self.notes: list[Remark] = []
        self.replaced: set[int] = set()

    def run(self) -> Mapped:
        self._adapt_calls()
        while isinstance(result := self._attempt(self._module.showing(self._shown), self.target), Complaint):
            line = self._culprit(result)
            if line is None:
                self._fail(None, result.reason, self.target.chip, result.is_limit)
                return []
            if better := self._target_for(line):
                self.target = better
            else:
                searched = self._assembly and not self._choice.named
                self._fail(
                    line, result.reason + ", and no later chip helps" * searched, self.target.chip, result.is_limit
                )
        self._note_libraries(result)
        if self._shown and not self._choice.named:
            text = f"optimised for {self._choice.vendor.name} chips in general"
            if self._assembly:
                text = f"for {self.target.chip}, the lowest chip that has all the ops"
            self.notes.insert(0, Remark(None, f"no target is set, so this is {text}"))
        return result

    def _fail(self, line: int | None, reason: str, chip: str, is_limit: bool) -> None:
        self.failures.append(Remark(line, reason, chip, is_limit))
        self._shown = [function for function in self._shown if line not in function.lines]

    # Calls that LLVM cannot take as they are

    def _adapt_calls(self) -> None:
        module, vendor = self._module, self._choice.vendor
        foreign = {each.intrinsic_prefix: each for each in VENDORS if each is not vendor and self._assembly}
        newer: dict[str, str] = {}
        for function in module.functions:
            for number in module.calls_in([function]):
                call, reason = module.calls[number], ""
                if other := next((foreign[prefix] for prefix in foreign if call.callee.startswith(prefix)), None):
                    reason = f"it is for {other.name} chips; ask for {other.emit}"
                elif not call.is_intrinsic or not is_newer(call, self._parse):
                    continue
                elif not self._assembly:
                    if call.callee not in newer:
                        text = f"{call.callee[1:]} is newer than LLVM 22, which optimises it as an unknown function"
                        self.notes.append(Remark(number, text))
                    newer.setdefault(call.callee, _DISGUISE + call.callee[1:])
                    module.lines[number] = module.lines[number].replace(f"{call.callee}(", f"{newer[call.callee]}(", 1)
                elif replacement := replacement_of(call, f"equivalent{number}"):
                    module.lines[number] = "\n".join(replacement)
                    self.replaced.add(number)
                else:
                    reason = (
                        f"its assembly cannot be shown: LLVM 22 does not have this form of {call.callee[1:]}, "
                        "and mlir-gpu has no equivalent for it"
                    )
                if reason:
                    self._fail(number, reason, self.target.chip * self._choice.named, is_limit=not other)
                    break
        self._redeclare(newer)

    def _redeclare(self, disguised: dict[str, str]) -> None:
        """LLVM declares the intrinsics that are called. An old declaration could clash with an equivalent's call."""
        lines = self._module.lines
        for number, line in enumerate(lines):
            if line.startswith("declare ") and (found := re.search(r"@llvm\.[\w.]+", line)):
                if found[0] in disguised:
                    lines[number] = line.replace(found[0], disguised[found[0]], 1) + " convergent"
                elif self._assembly:
                    lines[number] = ""

    def _note_libraries(self, result: Mapped) -> None:
        text = "\n".join(line for line, _ in result)
        defined = {function.symbol for function in self._module.functions}
        first = {self._module.calls[number].callee: number for number in reversed(self._module.calls_in(self._shown))}
        for callee, number in first.items() if self._assembly else ():
            for prefix, library in _LIBRARIES.items():
                if callee.startswith(prefix) and callee not in defined and callee[1:] in text:
                    note = f"{callee[1:]} stays an external call; a real build links it from {library} and inlines it"
                    self.notes.append(Remark(number, note))

    # One run of LLVM

    def _parse(self, text: str) -> str:
        return self._worker.ask(self._deadline, text=text, emit="parsed")

    def _attempt(self, lines: list[str], target: Target) -> Mapped | Complaint:
        vendor = self._choice.vendor
        features = ",".join(self._features + [f"+ptx{target.ptx}"] * bool(target.ptx))
        try:
            text = self._worker.ask(
                self._deadline,
                text=line_map.with_locations(lines),
                emit="assembly" if self._assembly else "optimised",
                triple=vendor.triple,
                chip=target.chip,
                features=features,
                level=self._level,
            )
            if not self._assembly:
                mapped = line_map.from_llvm(text, self._parse)
                return [(line.replace(_DISGUISE, "@"), origin) for line, origin in mapped]
        except RejectedError as error:
            return read_complaint(str(error), lines)
        mapped = line_map.from_assembly(text, {symbol: numbers.start for symbol, numbers in self._module.functions})
        return (needs.checked_ptx if vendor is NVIDIA else needs.checked_amdgcn)(mapped, target)

    def _fails(self, functions: Collection[Function], target: Target, muted: Iterable[int] = ()) -> bool:
        return isinstance(self._attempt(self._module.showing(functions, True, muted), target), Complaint)

    # After a failure

    def _culprit(self, complaint: Complaint) -> int | None:
        """The line at fault. Where LLVM does not say, halving finds the function, and then the call."""
        module, shown, target = self._module, self._shown, self.target
        if complaint.line is not None and any(complaint.line in function.lines for function in shown):
            return complaint.line
        named = [at for at in module.calls_in(shown) if complaint.intrinsic and complaint.intrinsic in module.lines[at]]
        if len(named) == 1:
            return named[0]
        count = bisect_left(range(len(shown)), True, key=lambda count: self._fails(shown[:count], target))
        if not count:
            return None
        function, calls = shown[count - 1], module.calls_in([shown[count - 1]])
        for number in function.lines if complaint.instruction else ():
            if complaint.instruction in module.lines[number]:
                return number
        kept = bisect_left(range(len(calls) + 1), True, key=lambda kept: self._fails([function], target, calls[kept:]))
        return calls[kept - 1] if 0 < kept <= len(calls) else function.lines.start

    def _target_for(self, line: int) -> Target | None:
        """The lowest that can compile this line, if that is above the present one."""
        chips, alone = self._choice.chips, [function for function in self._shown if line in function.lines]
        others = [at for at in self._module.calls_in(alone) if at != line] if line in self._module.calls else []

        def works(target: Target) -> bool:
            return not self._fails(alone, target, others)

        for chip in chips[chips.index(self.target.chip) :] if self._assembly else ():
            *older, newest = targets = Target(chip, self.target.ptx).versions()
            if newest != self.target and works(newest):
                lowest = targets[bisect_left(older, True, key=works)]
                return lowest if lowest != self.target else None
        return None
