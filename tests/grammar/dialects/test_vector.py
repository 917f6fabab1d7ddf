import re

import pytest

from mlir_gpu_grammar.catalog import VERSIONS
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.printing.files import print_document
from snippets import check, errors_in

# In the tables, `%v` is a value and `$v` is its type.
TYPES = {
    "i": "index",
    "f": "f32",
    "v": "vector<4xf32>",
    "s": "vector<[4]xf32>",
    "w": "vector<2x4xf32>",
    "x": "vector<4xi32>",
    "k": "vector<4xi1>",
    "kk": "vector<2x4xi1>",
    "m": "memref<?x?xf32>",
    "t": "tensor<8x8xf32>",
    "gaps": "memref<8xf32, strided<[2]>>",
    "back": "memref<8x8xf32, strided<[-8, 1]>>",
}
READ = "vector.transfer_read %m[%i, %i], %f"


def spelled(text):
    return re.sub(r"\$(\w+)", lambda name: TYPES[name[1]], text)


def program(op):
    arguments = ", ".join(f"%{name}: {type_}" for name, type_ in TYPES.items())
    return f"func.func @f({arguments}) {{\n  {spelled(op)}\n  return\n}}\n"


def contract(maps="d0, d1; d1; d0", iterators='"parallel", "reduction"', rest="%w, %v, %a : $w, $v into vector<2xf32>"):
    listed = ", ".join(f"affine_map<(d0, d1) -> ({results.strip()})>" for results in maps.split(";"))
    return (
        "%a = ub.poison : vector<2xf32>\n  %r = vector.contract "
        f"{{indexing_maps = [{listed}], iterator_types = [{iterators}], kind = #vector.kind<add>}} {rest}"
    )


def mapped(results):
    return f"{{permutation_map = affine_map<(d0, d1) -> ({results})>}}"


CANONICAL = [
    "%r = vector.extract %w[%i, -1] : f32 from $w",
    "%r = vector.insert %v, %w [1] : $v into $w",
    "%r = vector.from_elements %f, %f : vector<2xf32>",
    "%r:4 = vector.to_elements %v : $v",
    "%r = vector.shuffle %w, %w [3, -1, 0] : $w, $w\n  vector.print %r : vector<3x4xf32>",
    "%r:2 = vector.deinterleave %s : $s -> vector<[2]xf32>",
    "%r = vector.broadcast %v : $v to $w",
    "%r = vector.outerproduct %v, %s : $v, $s\n  vector.print %r : vector<4x[4]xf32>",
    "%r = vector.outerproduct %v, %f, %v {kind = #vector.kind<mul>} : $v, f32",
    f"%r = {READ} : $m, $w",
    f"%r = {READ}, %kk {mapped('d1, d0')} : $m, vector<4x2xf32>",
    f"%r = {READ}, %k {mapped('0, d0')} : $m, $w",
    "vector.transfer_write %v, %m[%i, %i], %k {in_bounds = [true]} : $v, $m",
    "%r = vector.transfer_write %v, %t[%i, %i] : $v, $t",
    "%r = vector.load %gaps[%i] : $gaps, vector<1xf32>",
    contract(),
]
BY_VERSION = [
    ("%r = vector.extract %w[0, 0] : vector<1xf32> from $w", "22"),
    ("%r = vector.load %back[%i, %i] : $back, $v", "22"),
    ("%r = vector.maskedload %gaps[%i], %k, %v : $gaps, $k, $v into $v", "22"),
    ("%r = vector.step : $x", "2026-08 2026-11"),
    ("%r = vector.load %m[%i, %i] {alignment = 8 : i64} : $m, $v", "22 2026-08"),
    ("%r = vector.load %m[%i, %i] alignment = 8 nontemporal = true : $m, $v", "2026-11"),
    ("%r = vector.extract_strided_slice %v offsets = [0], sizes = [4], strides = [1] : $v to $v", "2026-11"),
    ("%r:2 = vector.scan <add>, %w, %v reduction_dim = 0, inclusive = true : $w, $v", "2026-11"),
    ("%r = vector.multi_reduction <add>, %w, %v [0, 0] : $w to $v", "22 2026-08"),
    ("%r = vector.reduction <maximumnumf>, %v : $v into f32", "2026-11"),
    (contract(iterators='"reduction", "reduction"'), "22 2026-08"),
]
MASKS = [
    f"%r = vector.mask %k, %v {{ {READ} : $m, $v }} : $k -> $v",
    "vector.mask %k { vector.transfer_write %v, %m[%i, %i] : $v, $m } : $k",
    "%r = vector.mask %kk { vector.multi_reduction <add>, %w, %v [0] : $w to $v } : $kk -> $v",
    "%r = vector.mask %k { vector.yield %v : $v } : $k -> $v",
]
SLICE = "vector.extract_strided_slice %w {{offsets = [{}], sizes = [{}], strides = [{}]}} : $w to $w".format
INVALID = [
    ("vector.extract %w[0, 4] : f32 from $w", "position attribute #2 to be a non-negative integer"),
    ("vector.extract %w[0] : f32 from $w", "inferred type(s) '$v' are incompatible"),
    ("vector.insert %f, %w[0] : f32 into $w", "rank to match the dest vector rank"),
    ("vector.from_elements %f : $v", "got 1 operands and 4 types"),
    ("vector.shuffle %v, %v [8] : $v, $v", "mask index #1 out of range"),
    (SLICE(1, 2, 1), "sum(offsets, sizes) dimension 0 to be confined to [1, 3)"),
    (SLICE(0, 2, 2), "strides to be confined to [1, 2)"),
    (SLICE(0, 1, 1), "expected result type to be 'vector<1x4xf32>'"),
    ("vector.insert_strided_slice %s, %w {offsets = [0, 0], strides = [1]} : $s into $w", "mismatching scalable"),
    ("vector.scalable.extract %s[2] : $v from $s", "position is a multiple of the result length"),
    ("vector.broadcast %v : $v to $s", "dimension mismatch (4 vs. [4])"),
    ("vector.shape_cast %v : $v to $w", "different number of elements at source (4) and result (8)"),
    ("vector.bitcast %v : $v to vector<4xf16>", "bitwidth of the minor 1-D vectors must be equal"),
    ("vector.transpose %w, [0, 0] : $w to $w", "duplicate position index: 0"),
    ("vector.interleave %v, %v : $v -> $v", "double the width of the inputs"),
    ("vector.deinterleave %v : $v -> $v", "half the width of source trailing dimension"),
    ("vector.type_cast %gaps : $gaps to memref<vector<8xf32>>", "operand to be a memref with identity layout"),
    ("vector.reduction <xor>, %v : $v into f32", "unsupported reduction type ''f32'' for kind 'xor'"),
    ("vector.multi_reduction <add>, %w, %v [1] : $w to $v", "is incompatible with source type"),
    ("vector.scan <add>, %w, %v {inclusive = true, reduction_dim = 1} : $w, $v", "incompatible input/initial"),
    ("vector.outerproduct %s, %v : $s, $v", "either both or only #2 operand dim to be scalable"),
    (contract(maps="d0, d0; d1; d0"), "indexing map 0 to be a projected permutation"),
    (contract(maps="d1, d0; d1; d0"), "invalid contracting dimension map"),
    (contract(maps="d0, d1; d1; d1"), "invalid accumulator/result vector shape, expected: '$v'"),
    (contract(iterators='"parallel", "window"'), "unexpected iterator_type (window)"),
    ("vector.load %gaps[%i] : $gaps, $v", "most minor memref dim must have unit stride"),
    ("vector.store %x, %m[%i, %i] : $m, $x", "base and valueToStore element type should match"),
    ("vector.maskedload %m[%i, %i], %kk, %v : $m, $kk, $v into $v", "result shape to match mask shape"),
    ("vector.gather %t[%i][%x], %k, %v : $t, $x, $k, $v into $v", "requires 2 indices"),
    ("vector.compressstore %m[%i, %i], %kk, %v : $m, $kk, $v", "valueToStore dim to match mask dim"),
    (f"{READ} : $m", "requires two types"),
    (f"{READ} : $m, vector<2x2x2xf32>", "expected a custom permutation_map"),
    (f"{READ} : $m, vector<3xi8>", "an integral multiple of the bitwidth of the source element type"),
    (f"{READ} {mapped('d0 + d1')} : $m, $v", "requires a projected permutation_map"),
    (f"{READ} {{in_bounds = [true]}} : $m, $w", "vs inBounds of size: 1"),
    (f"vector.transfer_write %v, %m[%i, %i] {mapped('0')} : $v, $m", "should not have broadcast dimensions"),
    ("vector.constant_mask [0, 2] : $kk", "expected all mask dim sizes to be zeros"),
    ("vector.create_mask %i : $kk", "an operand for each result vector dimension"),
    (f"vector.mask %kk {{ {READ} : $m, $v }} : $kk -> $v", "expects a '$k' mask"),
    (f"vector.mask %k {{ {READ} : $m, $v }} : $k", "number of results to match mask region yielded values"),
    ("vector.mask %k { arith.negf %v : $v } : $k -> $v", "expects a MaskableOpInterface"),
    ("vector.mask %k, %f { vector.reduction <add>, %v : $v into f32 } : $k -> f32", "doesn't expect a passthru"),
    ('vector.print %f : f32 str "text"', "are not set when printing strings"),
]


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("op", CANONICAL)
def test_a_valid_op_prints_as_it_was_written(op, version):
    assert errors_in(program(op), version) == []
    assert spelled(op) in print_document(Document(program(op), version))


@pytest.mark.parametrize("generic", [False, True])
@pytest.mark.parametrize("op", CANONICAL + MASKS)
def test_printed_text_is_valid_and_prints_the_same_again(op, generic):
    printed = print_document(Document(program(op), "22"), generic)
    assert errors_in(printed, "22") == []
    assert print_document(Document(printed, "22"), generic) == printed


@pytest.mark.parametrize(("op", "versions"), BY_VERSION)
def test_an_op_is_valid_only_in_its_versions(op, versions):
    assert [version for version in VERSIONS if not errors_in(program(op), version)] == versions.split()


@pytest.mark.parametrize(("op", "message"), INVALID)
def test_an_invalid_op_gives_one_error(op, message):
    [error] = errors_in(program(op), "22")
    assert spelled(message) in error


def test_the_error_is_on_the_part_at_fault():
    check("""
        func.func @f(%w: vector<2x4xf32>) {
          %0 = vector.transpose %w, [0, 2] : vector<2x4xf32> to vector<2x4xf32>
          //                        ^^^^^^ attribute: transposition index out of range: 2
          return
        }
    """)


@pytest.mark.parametrize(
    "op",
    [
        "%r = vector.transfer_read %a[%i], %f, %k : !x.buffer, $v",
        "%r = vector.transfer_write %v, %a[%i] : $v, !x.buffer",
        "%r = vector.outerproduct %a, %v : !x.buffer, $v",
        "%r:2 = vector.to_elements %a : vector<2x!x.element>",
        '%r = vector.mask %k { "x.op"() : () -> $v } : $k -> $v',
    ],
)
def test_nothing_is_concluded_from_foreign_types_and_ops(op):
    assert errors_in(program(f"%a = x.make\n  {op}")) == []
