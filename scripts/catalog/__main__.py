"""Regenerate the catalog of MLIR 22: `python -m scripts.catalog`, with libmlir-22-dev and llvm-22-dev installed."""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from typing import Any

from . import llvm_facts
from .definitions import Definitions, compact
from .operations import Operations, op_name
from .records import Records

_CATALOG = "grammar/mlir_gpu_grammar/catalog/data/22"
_LLVM_FACTS = "lowering/mlir_gpu_lowering/llvmir/data/llvm-22.json"
_SOURCES = {
    "builtin": ["IR/BuiltinOps"],
    "dlti": ["Dialect/DLTI/DLTIAttrs"],
    "llvm": ["Dialect/LLVMIR/LLVMOps", "Dialect/LLVMIR/LLVMIntrinsicOps", "Dialect/LLVMIR/LLVMTypes"],
    "nvvm": ["Dialect/LLVMIR/NVVMOps"],
    "rocdl": ["Dialect/LLVMIR/ROCDLOps"],
    "gpu": ["Dialect/GPU/IR/GPUOps"],
    "nvgpu": ["Dialect/NVGPU/IR/NVGPUOps"],
    "amdgpu": ["Dialect/AMDGPU/IR/AMDGPU"],
    "func": ["Dialect/Func/IR/FuncOps"],
    "arith": ["Dialect/Arith/IR/ArithOps"],
    "cf": ["Dialect/ControlFlow/IR/ControlFlowOps"],
    "scf": ["Dialect/SCF/IR/SCFOps"],
    "memref": ["Dialect/MemRef/IR/MemRefOps"],
    "vector": ["Dialect/Vector/IR/VectorOps"],
    "math": ["Dialect/Math/IR/MathOps"],
    "index": ["Dialect/Index/IR/IndexOps"],
    "ub": ["Dialect/UB/IR/UBOps"],
    "affine": ["Dialect/Affine/IR/AffineOps"],
}
_AFFINE_OPS = ("apply", "min", "max")


def _write(path: Path, tables: dict[str, Any]) -> None:
    """One entry a line, sorted, so that a diff shows what changed."""
    blocks = (
        f'"{name}": {{\n' + ",\n".join(f"{json.dumps(key)}: {json.dumps(table[key])}" for key in sorted(table)) + "\n}"
        for name, table in compact(tables).items()
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("{\n" + ",\n".join(blocks) + "\n}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tblgen", default="llvm-tblgen-22")
    parser.add_argument("--include", type=Path, default=Path("/usr/lib/llvm-22/include"))
    parser.add_argument("--checkout", type=Path, default=Path(__file__).resolve().parents[2], help="where to write")
    args = parser.parse_args()
    records = Records(args.tblgen, args.include, [f"mlir/{file}.td" for files in _SOURCES.values() for file in files])
    llvm = Records(args.tblgen, args.include, ["llvm/IR/Intrinsics.td", "llvm/IR/Attributes.td"])
    intrinsics = {record.record_name[4:]: llvm_facts.intrinsic_name(record) for record in llvm.of_class("Intrinsic")}
    facts = {"intrinsics": llvm_facts.signatures(llvm), "attributes": llvm_facts.attribute_ranks(llvm)}
    _write(args.checkout / _LLVM_FACTS, facts)
    ops = [op for op in records.of_class("Op") if op.opDialect.name != "affine" or op.opName in _AFFINE_OPS]
    definitions = Definitions(records)
    operations = Operations(definitions, ops, intrinsics)
    for dialect in _SOURCES:
        tables = {
            "ops": {op_name(op): operations.entry(op) for op in ops if op.opDialect.name == dialect},
            "types": definitions.values(dialect, "!"),
            "attributes": definitions.values(dialect, "#"),
            "enums": definitions.enums(dialect),
        }
        _write(args.checkout / _CATALOG / f"{dialect}.json", tables)
    _write(args.checkout / _CATALOG / "constraints.json", {"constraints": definitions.constraints})


if __name__ == "__main__":
    main()
