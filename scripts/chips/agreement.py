"""Compares the chip warnings with `llc-22`, for each nvvm and rocdl op of MLIR 22: `python -m scripts.chips.agreement`.

It also needs `llvm-mc-22` and `ptxas`, and takes a few minutes.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.problems import Code
from mlir_gpu_lowering.backend.chips import AMD, DIALECT_VENDORS, NVIDIA, PTX_VERSIONS, vendor_of
from mlir_gpu_lowering.preview import lower
from mlir_gpu_server.settings import Settings
from mlir_gpu_server.source_file import SourceFile

from . import probes

_VERSION = "22"
_CHIPS = {
    NVIDIA: ("sm_75", "sm_80", "sm_89", "sm_90", "sm_90a", "sm_100a", "sm_103f", "sm_120a"),
    AMD: ("gfx908", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1200", "gfx1250"),
}
_CODES = (Code.NOT_ON_CHIP, Code.OTHER_VENDOR, Code.WAVE_SIZE)


class Verdict(NamedTuple):
    name: str
    chip: str
    warned: bool
    by_llc: bool  # whether it fails there, or in ptxas for inline PTX
    by_assembler: bool  # whether it fails there or later


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", nargs="?", default="", help="of the ops to try")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        started = [pool.submit(_judged, *trial) for trial in _trials(parser.parse_args().prefix)]
        verdicts = [each.result() for each in started]
    for judge, words in (("by_llc", "llc alone"), ("by_assembler", "llc and the assembler")):
        wrong = defaultdict(list)
        for each in verdicts:
            if each.warned != getattr(each, judge):
                wrong[each.name, "warned" if each.warned else "missed"].append(each.chip)
        agreed = len(verdicts) - sum(map(len, wrong.values()))
        print(f"{words}: {agreed} of {len(verdicts)} pairs agree ({agreed / len(verdicts):.2%})")
        for (name, how), chips in wrong.items():
            print(f"  {name} {how}:", *chips)


def _trials(prefix: str) -> Iterator[tuple[str, str, bool, str]]:
    for name, (function, *_) in probes.functions(_VERSION):
        if name.startswith(prefix):
            text = lower(Document(function, _VERSION), "llvm").modules[0].text
            for chip in _CHIPS[DIALECT_VENDORS[name.partition(".")[0]]]:
                source = SourceFile(function, Settings(), Settings(_VERSION, chip))
                source.find_hazards()
                yield name, chip, any(each.code in _CODES for each in source.diagnostics()), text


def _judged(name: str, chip: str, warned: bool, text: str) -> Verdict:
    vendor = vendor_of(chip) or NVIDIA
    target = [f"-mtriple={vendor.triple}", f"-mcpu={chip}", *[f"-mattr=+ptx{PTX_VERSIONS[-1]}"] * (vendor is NVIDIA)]
    assembly = _output(["llc-22", *target, "-disable-symbolication", "-o", "-"], text)
    if assembly is None or "llvm.nvvm." in assembly or "llvm.amdgcn." in assembly:  # as an external function
        return Verdict(name, chip, warned, True, True)
    if vendor is AMD:
        rejected = _output(["llvm-mc-22", f"-triple={AMD.triple}", f"-mcpu={chip}"], assembly) is None
        return Verdict(name, chip, warned, False, rejected)
    with tempfile.TemporaryDirectory() as folder:
        (source := Path(folder, "op.ptx")).write_text(assembly)
        rejected = _output(["ptxas", f"-arch={chip}", "-c", str(source), "-o", os.devnull], "") is None
    return Verdict(name, chip, warned, rejected and " asm " in text, rejected)


def _output(command: list[str], text: str) -> str | None:
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    return None if done.returncode else done.stdout


if __name__ == "__main__":
    main()
