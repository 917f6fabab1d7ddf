"""Derives the catalog of MLIR 22 from its TableGen records."""

from __future__ import annotations

from pathlib import Path

from . import llvm_facts
from .definitions import Definitions
from .operations import Operations, op_name
from .output import CATALOG, write
from .records import Records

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


def derive(tblgen: str, include: Path, checkout: Path) -> None:
    records = Records(tblgen, include, [f"mlir/{file}.td" for files in _SOURCES.values() for file in files])
    llvm = Records(tblgen, include, ["llvm/IR/Intrinsics.td", "llvm/IR/Attributes.td"])
    intrinsics = {record.record_name[4:]: llvm_facts.intrinsic_name(record) for record in llvm.of_class("Intrinsic")}
    facts = {"intrinsics": llvm_facts.signatures(llvm), "attributes": llvm_facts.attribute_ranks(llvm)}
    write(checkout / _LLVM_FACTS, facts)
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
        write(checkout / CATALOG / "22" / f"{dialect}.json", tables)
    write(checkout / CATALOG / "22" / "constraints.json", {"constraints": definitions.constraints})
