"""Compares our output with that of MLIR 22's own tools."""

import re
import subprocess

from llvmlite import binding as llvm

from lowered import lowered


def run(program, name, *flags, text):
    return subprocess.run([program(name), *flags], input=text, capture_output=True, text=True, check=True).stdout


def canonical(text):
    """As LLVM prints it, which also gives intrinsics their attributes."""
    printed = str(llvm.parse_assembly(text, llvm.create_context()))
    groups = dict(re.findall(r"^attributes (#\d+) = (.*)", printed, re.MULTILINE))
    lines = (re.sub(r"\s*; preds.*", "", line) for line in printed.split("\n"))
    kept = (line for line in lines if line and not re.match(r"[;!]|attributes|declare .*@llvm\.", line))
    nodes = dict(re.findall(r"^(!\d+) = (.*)", printed, re.MULTILINE))
    seen = {}
    return [_spelled_out(re.sub(r" (#\d+)", lambda m: f" {groups.get(m[1])}", line), nodes, seen) for line in kept]


def _spelled_out(text, nodes, seen):
    """Each metadata node is written in full where it is first used, and numbered in that order."""

    def node(match):
        if match[0] in seen or match[0] not in nodes:
            return seen.get(match[0], match[0])
        seen[match[0]] = f"!{len(seen)}"
        return _spelled_out(nodes[match[0]], nodes, seen)

    return re.sub(r"!\d+", node, text)


def assert_lowers_as_mlir_does(program, text):
    converted = run(program, "mlir-opt-22", "--convert-nvvm-to-llvm", text=text)
    expected = run(program, "mlir-translate-22", "--mlir-to-llvmir", text=converted)
    assert canonical(lowered(text, version="22")) == canonical(expected)
