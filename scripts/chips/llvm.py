"""Generates code as `llc-22` does, through the C API of its library, since a process for each trial is too slow.

LLVM treats what a chip lacks as fatal, and its error handler must not return. So the handler answers the request and
goes on to serve the next ones, in a forked child that is replaced before its stack gets deep, or if it crashes.
"""

from __future__ import annotations

import os
import resource
from collections.abc import MutableMapping
from ctypes import CDLL, CFUNCTYPE, byref, c_char_p, c_size_t, c_void_p, string_at
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any

from mlir_gpu_lowering.backend.chips import NVIDIA, PTX_VERSIONS, VENDORS
from mlir_gpu_lowering.backend.process import RejectedError
from mlir_gpu_lowering.chip_sets import Mode, modes_of

_LAST_PTX_WITH_SM_101 = 88  # PTX 9.0 calls it sm_110
_FAILURES_FOR_EACH_CHILD = 150
_LEVEL, _RETURN_STATUS, _ERROR_SEVERITY, _ASSEMBLY_FILE = 1, 2, 0, 0
_LIBRARY = CDLL("libLLVM-22.so")


def _pointer(function: str, *arguments: Any) -> c_void_p:
    callee = getattr(_LIBRARY, function)
    callee.restype = c_void_p
    return c_void_p(callee(*arguments))


def _parsed(text: str, context: c_void_p) -> c_void_p:
    source, module, error = text.encode(), c_void_p(), c_char_p()
    buffer = _pointer("LLVMCreateMemoryBufferWithMemoryRangeCopy", source, c_size_t(len(source)), b"probe")
    unreadable = _LIBRARY.LLVMParseIRInContext(context, buffer, byref(module), byref(error))
    if unreadable or _LIBRARY.LLVMVerifyModule(module, _RETURN_STATUS, byref(error)):
        raise RejectedError((error.value or b"").decode())
    return module


def parse(text: str) -> str:
    """As LLVM prints it again."""
    context = _pointer("LLVMContextCreate")
    try:
        return string_at(_pointer("LLVMPrintModuleToString", _parsed(text, context))).decode()
    finally:
        _LIBRARY.LLVMContextDispose(context)


class Llvm:
    def __init__(self, known: MutableMapping[str, str]) -> None:
        """`known` holds the answers of an earlier run, and gets those of this one."""
        for backend in ("NVPTX", "AMDGPU"):
            for part in ("TargetInfo", "Target", "TargetMC", "AsmPrinter"):
                getattr(_LIBRARY, f"LLVMInitialize{backend}{part}")()
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        self._known = known
        self._child: tuple[int, Connection] | None = None
        self._failures = 0
        self._machines: dict[Mode, tuple[str, c_void_p]] = {}
        for vendor in VENDORS:
            triple, target = vendor.triple.encode(), c_void_p()
            _LIBRARY.LLVMGetTargetFromTriple(triple, byref(target), byref(c_char_p()))
            for mode in modes_of(vendor):
                ptx = _LAST_PTX_WITH_SM_101 if mode.chip.startswith("sm_101") else PTX_VERSIONS[-1]
                features = f"+ptx{ptx}" if vendor is NVIDIA else f"+wavefrontsize{mode.wave_size}"
                names = triple, mode.chip.encode(), features.encode()
                machine = _pointer("LLVMCreateTargetMachine", target, *names, _LEVEL, 0, 0)
                layout = _pointer("LLVMCopyStringRepOfTargetData", _pointer("LLVMCreateTargetDataLayout", machine))
                header = f'target triple = "{vendor.triple}" target datalayout = "{string_at(layout).decode()}"\n'
                self._machines[mode] = header, machine

    def assembly(self, text: str, mode: Mode) -> str:
        """Empty if LLVM fails, or takes an intrinsic for an external function."""
        if (assembly := self._known.get(key := f"{mode.chip}/{mode.wave_size} {text}")) is None:
            assembly = self._known[key] = self._ask(text, mode)
        return "" if "llvm." in assembly else assembly

    def _ask(self, text: str, mode: Mode) -> str:
        pid, pipe = self._child = self._child or self._fork()
        pipe.send((text, mode))
        try:
            assembly: str = pipe.recv()
            self._failures += not assembly
        except EOFError:
            assembly, self._failures = "", _FAILURES_FOR_EACH_CHILD
        if self._failures == _FAILURES_FOR_EACH_CHILD:
            pipe.close()
            os.waitpid(pid, 0)
            self._child, self._failures = None, 0
        return assembly

    def _fork(self) -> tuple[int, Connection]:
        ours, theirs = Pipe()
        if not (pid := os.fork()):
            ours.close()
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
            self._serve(theirs)
        theirs.close()
        return pid, ours

    def _serve(self, pipe: Connection) -> None:
        """Never returns."""

        def fail(_reason: int | None = None) -> None:
            pipe.send("")
            self._serve(pipe)

        def diagnose(info: int, _context: int) -> None:
            if _LIBRARY.LLVMGetDiagInfoSeverity(c_void_p(info)) == _ERROR_SEVERITY:
                fail()

        on_fatal, on_diagnostic = CFUNCTYPE(None, c_void_p)(fail), CFUNCTYPE(None, c_void_p, c_void_p)(diagnose)
        _LIBRARY.LLVMResetFatalErrorHandler()
        _LIBRARY.LLVMInstallFatalErrorHandler(on_fatal)
        try:
            while True:
                context = _pointer("LLVMContextCreate")
                _LIBRARY.LLVMContextSetDiagnosticHandler(context, on_diagnostic, None)
                text, mode = pipe.recv()
                pipe.send(self._emit(text, mode, context))
                _LIBRARY.LLVMContextDispose(context)
        finally:
            os._exit(0)

    def _emit(self, text: str, mode: Mode, context: c_void_p) -> str:
        (header, machine), output = self._machines[mode], c_void_p()
        module = _parsed(header + text, context)
        _LIBRARY.LLVMTargetMachineEmitToMemoryBuffer(machine, module, _ASSEMBLY_FILE, byref(c_char_p()), byref(output))
        assembly = string_at(_pointer("LLVMGetBufferStart", output), _LIBRARY.LLVMGetBufferSize(output)).decode()
        return assembly.partition("\t.section\t.rodata")[0]  # AMD's kernel descriptor and metadata follow
