"""Generated programs print the same, whether we or MLIR's own passes lower them."""

import re
import subprocess

import pytest

from lowered import lowered
from random_programs import generate

PASSES = [
    "--lower-vector-mask",
    "--lower-vector-multi-reduction",
    "--convert-vector-to-scf",
    "--expand-strided-metadata",
    "--lower-affine",
    "--arith-expand",
    "--convert-scf-to-cf",
    "--convert-vector-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]


def piped(text, *command):
    done = subprocess.run(command, input=text, text=True, capture_output=True, timeout=60, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def printed_by(program, llvm_ir):
    for_this_machine = re.sub(r"(?m)^target .*", "", llvm_ir)
    return piped(for_this_machine, program("lli-22"), "-O0").splitlines()


def upstream_ir(program, text):
    return piped(piped(text, program("mlir-opt-22"), *PASSES), program("mlir-translate-22"), "--mlir-to-llvmir")


@pytest.mark.parametrize("seed", range(6))
def test_a_generated_program_prints_what_upstream_does(program, seed):
    text = generate(seed)
    expected = printed_by(program, upstream_ir(program, text))
    assert expected
    assert printed_by(program, lowered(text, version="22")) == expected
