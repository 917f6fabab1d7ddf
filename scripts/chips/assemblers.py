"""Asks the assemblers about code that LLVM has generated, since LLVM does not check all that it writes."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from mlir_gpu_lowering.backend.chips import AMD
from mlir_gpu_lowering.chip_sets import Mode

_OLDEST_PTXAS_CHIP = 75  # it still checks the `.target` of older ones
_PTXAS_ERROR = re.compile(r"line (\d+); (error|fatal) *: (.*)")
_ABOUT_THE_CHIP = re.compile(r"\.target|sm_\d+")


def amd_rejections(programs: Mapping[str, str], mode: Mode) -> set[str]:
    lines = [
        (key, line) for key, text in programs.items() for line in text.split("\n") if re.match(r"\t[a-z]\w+\b", line)
    ]
    target = [f"-triple={AMD.triple}", f"-mcpu={mode.chip}", f"-mattr=+wavefrontsize{mode.wave_size}"]
    source = "\n".join(line for _, line in lines)
    errors = subprocess.run(["llvm-mc-22", *target], input=source, capture_output=True, text=True, check=False).stderr
    return {lines[int(number) - 1][0] for number in re.findall(r"<stdin>:(\d+):\d+: error", errors)}


def ptx_rejections(programs: Mapping[str, str], mode: Mode) -> tuple[set[str], set[str]]:
    """Those that the chip lacks, and those that ptxas refuses for any other reason."""
    lacking, unreadable, stopped = set[str](), set[str](), set[str]()
    while True:
        errors = list(_ptxas({key: text for key, text in programs.items() if key not in stopped}, mode))
        for key, _, message in errors:
            (lacking if _ABOUT_THE_CHIP.search(message) else unreadable).add(key)
        if not (fatal := {key for key, severity, _ in errors if severity == "fatal"}):
            return lacking, unreadable
        stopped |= fatal


def _ptxas(programs: Mapping[str, str], mode: Mode) -> Iterator[tuple[str, str, str]]:
    chip = mode.chip.replace("sm_101", "sm_110")
    lines = [("", line) for line in (".version 9.0", f".target {chip}", ".address_size 64")]
    for number, (key, text) in enumerate(programs.items()):
        body = text.partition(".address_size 64")[2].replace("probe", f"probe{number}")
        lines += ((key, line) for line in body.split("\n"))
    number = int(chip[3:].rstrip("af"))
    architecture = f"compute_{chip[3:] if number >= _OLDEST_PTXAS_CHIP else _OLDEST_PTXAS_CHIP}"  # to only check it
    with tempfile.TemporaryDirectory() as folder:
        (source := Path(folder, "probes.ptx")).write_text("\n".join(line for _, line in lines))
        command = ["ptxas", f"-arch={architecture}", str(source), "-o", os.devnull]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    errors = _PTXAS_ERROR.findall(done.stderr)
    if done.returncode and not errors:
        raise RuntimeError(f"ptxas fails for {chip}: {done.stderr}")
    return ((lines[int(line) - 1][0], severity, message) for line, severity, message in errors)
