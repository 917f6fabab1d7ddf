"""Has ptxas assemble a module, and traces what it says to lines of PTX. A function that fails is left out."""

from __future__ import annotations

import re
import time
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from . import compiler, needs, resources
from .process import Worker
from .ptx_text import PtxFunction, PtxText
from .ptxas import Message, messages_in

_NEEDS_VERSION = re.compile(r"requires PTX ISA \.version (\d+\.\d+)")
_NEWEST_VERSION = re.compile(r"Unsupported \.version .*current version is '(\d+\.\d+)'")
_NAMES = re.compile(r"'([\w$]+)'|\b(?:entry|function|kernel) ([\w$]+)")
_INSTRUCTIONS = re.compile(r"\b(?:setmaxnreg|wgmma\.mma_async)\b")  # those that it remarks on without a line
_STAGE_START = re.compile(r"wgmma\.(?:fence|wait_group)|\.entry|\.func")
_ONLY_UNLINKED = re.compile(r"(?i)\bextern\b|compilation units")  # a real build links first


class Objection(NamedTuple):
    message: Message
    lines: list[int]  # of the PTX: the one at fault, or else those that it can be about, the likeliest first
    exact: bool


class Assembler:
    def __init__(self, ptx: PtxText, chip: str, ptxas: Path, worker: Worker) -> None:
        self._ptx, self._chip, self._ptxas, self._worker = ptx, chip, ptxas, worker
        self._deadline = time.monotonic() + compiler.TIME_LIMIT
        self._left_out: set[PtxFunction] = set()
        self._version = ""  # in place of the text's own
        self._newest = ""  # the version that this ptxas stops at, if the text is for a later one
        self._too_old = False
        self._unlinked = False
        self.objections: list[Objection] = []
        self.usage: dict[PtxFunction, str] = {}
        self.failed: set[PtxFunction] = set()

    def run(self) -> None:
        """It stops at the first stage that has errors, so it runs again until the rest gets through."""
        while True:
            said = self._assemble(self._left_out)
            if self._adapt(said):
                continue
            messages = list(messages_in(said))
            errors = [each for message in messages if message.is_error for each in self._traced(message)]
            failing = {self._ptx.function_at(each.lines[0]) for each in errors} - self._left_out
            self.objections += [each for each in errors if self._is_users(each)]
            note = f" · {resources.UNLINKED}" * self._unlinked
            self.usage |= {kernel: text + note for kernel, text in resources.from_ptxas(self._ptx, said)}
            if not (functions := set(filter(None, failing))):
                break
            self._left_out |= functions
            self.failed |= functions
        advice = (each for each in dict.fromkeys(messages) if not each.is_error)
        self.objections += [each for message in advice for each in self._traced(message) if self._is_users(each)]

    def _assemble(self, left_out: Collection[PtxFunction]) -> str:
        text = self._ptx.without(left_out)
        if self._version:
            text = re.sub(r"(?m)^\.version .*", f".version {self._version}", text, count=1)
        command = [str(self._ptxas), "--verbose", f"--gpu-name={self._chip}", *["--compile-only"] * self._unlinked]
        return self._worker.ask(self._deadline, emit="assembled", text=text, command=command)

    def _adapt(self, said: str) -> bool:
        """Whether it objects to a choice of ours, which is now changed."""
        before = self._version, self._unlinked
        if newest := _NEWEST_VERSION.search(said):
            self._version = self._newest = newest[1]
            newer = {each for each in self._ptx.functions if self._version_for(each) > float(self._newest)}
            self._left_out |= newer
            self._too_old = not newer  # then the target asks for that version, and any instruction may be from it
        elif not self._newest:
            self._version = max([self._version or "0", *_NEEDS_VERSION.findall(said)], key=float).removeprefix("0")
        self._unlinked |= "Unresolved extern function" in said
        return before != (self._version, self._unlinked)

    def _version_for(self, function: PtxFunction) -> float:
        return needs.version_needed("\n".join(map(self._ptx.code, function.body))) / 10

    def _traced(self, message: Message) -> Iterator[Objection]:
        ptx = self._ptx
        if message.line is not None:
            line = min(message.line, len(ptx.lines) - 1)
            line = ptx.cause_of_error_at(line, self._left_out) if message.is_error else line
            if (function := ptx.function_at(line)) not in self._left_out:
                exact = ptx.origins[line] is not None
                yield Objection(message, [function.lines.start if function and not exact else line], exact)
            return
        shown = [each for each in ptx.functions if each not in self._left_out]
        names = {quoted or bare for quoted, bare in _NAMES.findall(message.text)}
        named = [each for each in shown if each.name in names]
        if not (instruction := _INSTRUCTIONS.search(message.text)):
            yield from (Objection(message, [each.lines.start], False) for each in named[:1])
            return
        uses = {each: [at for at in each.body if instruction[0] in ptx.code(at)] for each in shown}
        suspects = named or [each for each in shown if uses[each]]
        for function in suspects:
            others = {each for each in suspects if each is not function}
            if not others or message in messages_in(self._assemble(self._left_out | others)):
                yield Objection(message, [*uses[function], function.lines.start], False)

    def _is_users(self, objection: Objection) -> bool:
        """Rather than a limit of this ptxas, of LLVM 22, or of compiling without linking."""
        (_, text, is_error), line = objection.message, objection.lines[0]
        if _ONLY_UNLINKED.search(text) or _NEEDS_VERSION.search(text) or "Internal" in text:
            return False
        if text.startswith("warpgroup.arrive is injected"):  # after a fence, that is for copies that LLVM sank past it
            earlier = (self._ptx.code(at) for at in reversed(range(line)))
            return "wgmma.fence" not in next(filter(_STAGE_START.search, earlier), "")
        if objection.exact and line not in self._ptx.inline:
            misprinted = text.startswith("Parsing error") or self._ptx.code(line).startswith("pmevent.mask")
            return not (is_error and (misprinted or self._too_old))
        return not (is_error and objection.exact and self._too_old)
