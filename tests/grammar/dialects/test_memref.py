import pytest

from mlir_gpu_grammar.catalog import VERSIONS
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.printing.files import print_document
from snippets import assert_prints_as_written, assert_verdicts, check, errors_in

ARGUMENTS = "%i: index, %f: f32, %v: memref<6xf32>, %m: memref<4x6xf32>, %d: memref<?xf32>, %u: memref<*xf32>, %b: memref<64xi8>, %s: memref<2xi32>, %g: memref<4x6xf32, strided<[8, 1]>>"
V, M, GAPPED = "memref<6xf32>", "memref<4x6xf32>", "memref<4x6xf32, strided<[8, 1]>>"
ATOMIC = f"%r = memref.generic_atomic_rmw %v[%i] : {V} {{\n^bb0(%x: f32):\nBODY\n}}"
VALID = [
    "%r = memref.alloc(%i)[%i] : memref<?xf32, strided<[1], offset: ?>>",
    "%r = memref.alloca_scope -> (f32) {\n  memref.alloca_scope.return %f : f32\n}",
    "memref.alloca_scope {\n  %r = memref.alloca() : memref<2xf32>\n}",
    f"%r = memref.realloc %v(%i) : {V} to memref<?xf32>",
    f"memref.prefetch %v[%i], write, locality<3>, instr : {V}",
    f"memref.dma_start %m[%i, %i], %v[%i], %i, %s[%i], %i, %i : {M}, {V}, memref<2xi32>",
    ATOMIC.replace("BODY", "memref.atomic_yield %x : f32"),
    f"%r = memref.cast %g : {GAPPED} to memref<?x6xf32, strided<[?, 1], offset: ?>>",
    f"%r = memref.memory_space_cast %v : {V} to memref<6xf32, 3>",
    "%r = memref.view %b[%i][%i] : memref<64xi8> to memref<?x2xf32>",
    f"%r = memref.transpose %m (d0, d1) -> (d1, d0) : {M} to memref<6x4xf32, strided<[1, 6]>>",
    f"%r = memref.subview %m[1, %i] [1, 2] [1, 3] : {M} to memref<2xf32, strided<[3], offset: ?>>",
    f"%r = memref.subview %m[0, 0] [1, 1] [1, 1] : {M} to memref<1xf32, strided<[6]>>",
    f"%r = memref.reinterpret_cast %v to offset: [1], sizes: [%i], strides: [2] : {V} to memref<?xf32, strided<[2], offset: 1>>",
    f"%r = memref.expand_shape %g [[0], [1, 2]] output_shape [4, 2, 3] : {GAPPED} into memref<4x2x3xf32, strided<[8, 3, 1]>>",
    f"%r = memref.collapse_shape %m [[0, 1]] : {M} into memref<24xf32>",
    f"%r:4 = memref.extract_strided_metadata %v : {V} -> memref<f32>, index, index, index",
    f"%r:2 = memref.distinct_objects %v, %m : {V}, {M}",
]
INVALID = [
    ("%r = memref.alloc() : memref<?xf32>", "incorrect number of dynamic sizes, has 0, expected 1"),
    ("%r = memref.alloc() : memref<2xf32, strided<[?]>>", "symbol count: expected 1, got 0"),
    (f"%r = memref.realloc %v : {V} to memref<?xf32>", "missing dimension operand"),
    (f"%r = memref.realloc %v : {V} to memref<8xf32, 1>", "different memory spaces"),
    ("%r = memref.alloca_scope -> f32 {\n}", "has 0 operands, but region successor needs 1 inputs"),
    (f"%r = memref.get_global @f : {V}", "'f' does not reference a valid global memref"),
    (f"memref.prefetch %v[%i], read, locality<0>, code : {V}", "cache type has to be"),
    (f"%r = memref.atomic_rmw ori %f, %v[%i] : (f32, {V}) -> f32", "with kind 'ori' expects an integer type"),
    (ATOMIC.replace("BODY", "memref.atomic_yield %i : index"), "yield op: 'index' and its parent: 'f32'"),
    (ATOMIC.replace("BODY", f"memref.dealloc %v : {V}\nmemref.atomic_yield %x : f32"), "no side effects"),
    (f"memref.dma_start %m[%i], %v[%i], %i, %s[%i] : {M}, {V}, memref<2xi32>", "source indices to be of index type"),
    ("memref.dma_wait %s[], %i : memref<2xi32>", "expected 1, but got 0"),
    (f"%r = memref.cast %g : {GAPPED} to {M}", "are cast incompatible"),
    (f"%r = memref.memory_space_cast %v : {V} to memref<?xf32, 3>", "are cast incompatible"),
    ("%r = memref.view %b[%i][] : memref<64xi8> to memref<2xf32, strided<[2]>>", "unsupported map for result"),
    (f"%r = memref.transpose %m (a, b) -> (b, b) : {M} to {M}", "expected a permutation map"),
    (f"%r = memref.transpose %m (a, b) -> (b, a) : {M} to memref<6x4xf32>", "(d0, d1) -> (d0 + d1 * 6)"),
    (f"%r = memref.subview %m[0] [1] [1] : {M} to memref<1xf32>", "expected 2 offset values, got 1"),
    (f"%r = memref.subview %m[0, 0] [2, 2] [1, 1] : {M} to memref<2xf32>", "mismatch of result sizes"),
    (f"%r = memref.subview %m[0, 0] [2, 2] [1, 1] : {M} to memref<2x2xf32>", "mismatch of result layout"),
    (f"%r = memref.subview %v[0] [4] [2] : {V} to memref<4xf32, strided<[2]>>", "runs out-of-bounds: 6 >= 6"),
    (
        f"%r = memref.reinterpret_cast %v to offset: [%i], sizes: [6], strides: [1] : {V} to {V}",
        "offset = dynamic instead of 0",
    ),
    (f"%r = memref.reshape %v(%s) : ({V}, memref<2xi32>) -> {V}", "differs from the result's memref rank"),
    (f"%r = memref.expand_shape %v [[0, 1]] output_shape [2, 2] : {V} into memref<2x2xf32>", "group size (4)"),
    (f"%r = memref.expand_shape %v [[0, 1]] output_shape [3, 2] : {V} into memref<2x3xf32>", "provided at pos 0"),
    (f"%r = memref.collapse_shape %g [[0, 1]] : {GAPPED} into memref<24xf32>", "non-contiguous dims"),
    (f"%r:2 = memref.extract_strided_metadata %v : {V} -> memref<f32>, index", "inferred type(s)"),
    (f"%r = memref.assume_alignment %v, 6 : {V}", "alignment must be power of 2"),
]
BY_VERSION = [
    (f"%r = memref.reshape %v(%s) : ({V}, memref<2xi32>) -> memref<*xf32>", ("", "", "with static length")),
    (f"%r = memref.load %v[] : {V}", ("indices for load", "for accessed memref", "for accessed memref")),
    ("%r = memref.cast %u : memref<*xf32> to memref<*xf32>", ("cast incompatible", "", "")),
    (
        f"%r = memref.reinterpret_cast %v to offset: [0], sizes: [6], strides: [1] : {V} to memref<?xf32>",
        ("", "", "6 instead of dynamic"),
    ),
    (f"%r = memref.load %v[%i] {{alignment = 4}} : {V}", ("", "", "strict properties")),
    (f"%r = memref.load %v[%i] nontemporal(true) alignment(4) : {V}", ("expected ':'", "expected ':'", "")),
    (f"%r = memref.alloc() alignment = 4 : {V}", ("expected ':'", "expected ':'", "")),
]


def program(body):
    lines = "".join(f"  {line}\n" for line in body.split("\n"))
    return f"func.func @f({ARGUMENTS}) {{\n{lines}  return\n}}\n"


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("body", VALID)
def test_a_valid_op_prints_as_it_was_written_from_either_form(body, version):
    assert_prints_as_written(program(body), version)


@pytest.mark.parametrize(("body", "message"), INVALID)
def test_an_invalid_op_gets_one_error(body, message):
    [error] = errors_in(program(body), "2026-08")
    assert message in error


@pytest.mark.parametrize(("body", "messages"), BY_VERSION)
def test_versions_differ(body, messages):
    assert_verdicts(program(body), messages)


@pytest.mark.parametrize("value", ["", " = uninitialized", " = dense<[1, 2]>"])
def test_a_global_prints_as_it_was_written(value):
    text = f'memref.global "private" constant @g : memref<2xi8>{value}\n'
    assert print_document(Document(text, "22")) == text


def test_a_global_is_static_and_read_with_its_own_type():
    check("""
        memref.global @dynamic : memref<?xi8>
        //                       ^^^^^^^^^^^^ syntax: type should be static shaped memref
        memref.global @g : memref<2xi8>
        %g = memref.get_global @g : memref<3xi8>
        //                     ^^ type-mismatch: does not match type 'memref<2xi8>'
    """)
