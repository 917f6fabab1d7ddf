"""Derive one MLIR version's catalog again. 22 needs libmlir-22-dev and llvm-22-dev; the others download a wheel."""

from __future__ import annotations

import argparse
from pathlib import Path

from . import from_records, from_wheel

parser = argparse.ArgumentParser(prog="python -m scripts.catalog", description=__doc__)
parser.add_argument("version", choices=("22", *from_wheel.WHEELS))
parser.add_argument("--tblgen", default="llvm-tblgen-22")
parser.add_argument("--include", type=Path, default=Path("/usr/lib/llvm-22/include"))
parser.add_argument("--checkout", type=Path, default=Path(__file__).resolve().parents[2], help="where to write")
args = parser.parse_args()
if args.version in from_wheel.WHEELS:
    from_wheel.derive(args.version, args.checkout)
else:
    from_records.derive(args.tblgen, args.include, args.checkout)
