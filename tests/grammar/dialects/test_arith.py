"""The arith dialect, and the math, index and ub dialects beside it."""

import pytest

from mlir_gpu_grammar.catalog import VERSIONS
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.printing.files import print_document
from snippets import errors_in

ALL, LATER = " ".join(VERSIONS), "2026-08 2026-11"
ARGUMENTS = (
    "%b: i1, %z: i0, %n: i32, %i: index, %h: f16, %f: f32, %k: vector<4xi1>, %v: vector<4xf32>, "
    '%m: memref<4xf32>, %t: tensor<4xf32, "a">'
)


def program(op):
    return f"func.func @f({ARGUMENTS}) {{\n  %r = {op}\n  return\n}}\n"


@pytest.mark.parametrize(
    ("op", "versions"),
    [
        ("arith.select %b, %v, %v : vector<4xf32>", ALL),
        ("arith.select %k, %v, %v {a.b} : vector<4xi1>, vector<4xf32>", ALL),
        ("arith.constant dense<1> : vector<[2]xi32>", ALL),
        ("arith.bitcast %m : memref<4xf32> to memref<4xi32>", ALL),
        ("arith.scaling_extf %h, %h : f16, f16 to f32", ALL),
        ("index.castu %n : i32 to index", ALL),
        ("index.cmp ult(%i, %i)", ALL),
        ("index.bool.constant true", ALL),
        ("ub.poison : f32", ALL),
        ("arith.addi %z, %z : i0", "22"),
        ("arith.constant dense<1> : vector<2xui8>", "22"),
        ("arith.extui %n nneg : i32 to i64", LATER),
        ("arith.addf %f, %f upward fastmath<fast> : f32", LATER),
        ("arith.convertf %h : f16 to bf16", LATER),
        ("arith.flush_denormals %f : f32", LATER),
        ("math.fma %f, %f, %f toward_zero : f32", LATER),
        ("math.isnan %f {fastmath = #arith.fastmath<nnan>} : f32", "22 2026-08"),
        ("math.isnan %f fastmath<nnan> : f32", "2026-11"),
        ("arith.maximumnumf %f, %f : f32", "2026-11"),
    ],
)
def test_an_op_is_valid_in_its_versions_and_prints_as_written(op, versions):
    assert [version for version in VERSIONS if not errors_in(program(op), version)] == versions.split()
    for version in versions.split():
        assert f"%r = {op}\n" in print_document(Document(program(op), version))


@pytest.mark.parametrize(
    ("op", "message"),
    [
        ("arith.extsi %n : i32 to i32", "operand type 'i32' and result type 'i32' are cast incompatible"),
        ("arith.truncf %h : f16 to f32", "are cast incompatible"),
        ("arith.bitcast %h : f16 to i32", "are cast incompatible"),
        ("arith.convertf %h : f16 to f16", "are cast incompatible"),
        ("arith.index_cast %n : i32 to i64", "are cast incompatible"),
        ("arith.scaling_truncf %h, %h : f16, f16 to f32", "operand types 'f16', 'f16' and result type 'f32'"),
        ('arith.fptosi %t : tensor<4xf32, "a"> to tensor<4xi32>', "are cast incompatible"),
        ("index.casts %i : index to index", "are cast incompatible"),
        ("arith.constant 1 : si32", "integer return type must be signless"),
        ('arith.constant "text"', "value must be an integer, float, or elements attribute"),
        ("arith.constant dense<[1, 2]> : vector<[2]xi32>", "is not supported unless it's a vector splat"),
        ("arith.select %b, %f : f32", "expected 3 operands"),
        ("arith.select %k, %f, %f : vector<4xi1>, f32", "condition is signless i1 or has matching shape"),
    ],
)
def test_an_invalid_op_gives_one_error(op, message):
    [error] = errors_in(program(op), "2026-08")
    assert message in error
