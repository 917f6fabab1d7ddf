"""Types and attributes: how they are read, spelled and rejected."""

import random
import struct

import pytest

from mlir_gpu_grammar.catalog import catalog
from mlir_gpu_grammar.ir.floats import FLOAT_FORMATS
from mlir_gpu_grammar.syntax.cursor import Cursor
from mlir_gpu_grammar.syntax.environment import Environment
from snippets import check, errors_in


def read(text):
    cursor = Cursor(text, Environment(catalog("22")))
    value = cursor.attribute()
    assert cursor.at_end
    return value


@pytest.mark.parametrize(
    "text",
    [
        *(
            "si8",
            "index",
            "f8E4M3FN",
            "complex<f32>",
            "tuple<i1, tuple<>>",
            "(i32, f16) -> (i1, i1)",
            "() -> (() -> i1)",
        ),
        *("vector<2x[4]xf16>", "tensor<?x0xi8>", "tensor<*xf32>", 'tensor<4xf32, "tag">', "memref<f32>"),
        *("memref<4x?xf32, strided<[?, 1], offset: 8>, 3>", "memref<8xf16, #gpu.address_space<workgroup>>"),
        *("!llvm.ptr<3>", '!llvm.struct<"s", packed (ptr, array<2 x i8>)>', "!llvm.func<void (i32, ...)>"),
        *("!nvgpu.mbarrier.group<memorySpace = 3 : i64, num_barriers = 2>", "!other.type<a -> b, [1]>"),
        *("true", "unit", "-3 : i8", "1.500000e+00 : f32", "0x7FC00000 : f32", '"a\\22b\\0A"', '@a::@"b c"'),
        *('[1, 2 : i32, "x"]', '{a, b = 1 : i8, "c d" = []}', "array<i32: 1, -2>", "array<i1: true>"),
        *("dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>", "dense<(1,2)> : tensor<2xcomplex<i8>>", "dense<> : tensor<0xi1>"),
        *(
            "sparse<[[0, 1], [1, 0]], [5, 6]> : tensor<2x2xi32>",
            "dense_resource<blob> : tensor<2xi8>",
            "distinct[1]<2 : i8>",
        ),
        *("affine_map<(d0, d1)[s0] -> (d0 * 4 + s0, d1 mod 2 - 1)>", "affine_set<(d0) : (d0 - 1 >= 0, d0 == 0)>"),
        *('loc(fused<"m">["a.py":1:2 to :9, callsite("f"(unknown) at "g")])', "#llvm.fastmath<nnan, nsz>"),
        *("#nvvm.shape<m = 16, n = 8, k = 8>", "#nvvm<shfl_kind bfly>", '#nvvm.target<chip = "sm_90a">'),
    ],
)
def test_canonical_spellings_come_back(text):
    assert read(text).text == text


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("vector< 4 x f32 >", "vector<4xf32>"),
        ("memref<4xf32, affine_map<(i) -> (i)>, 0>", "memref<4xf32>"),
        ("!llvm.struct<(!llvm.ptr<0>)>", "!llvm.struct<(ptr)>"),
        ("255 : i8", "-1 : i8"),
        ("{b, a}", "{a, b}"),
        ('dense<"0x0100000001000000"> : vector<2xi32>', "dense<[1, 1]> : vector<2xi32>"),
        ("#nvvm<mem_scope<gpu>>", "#nvvm.mem_scope< gpu >"),
        ("#nvvm.shape<k = 1, n = 2, m = 3>", "#nvvm.shape<m = 3, n = 2, k = 1>"),
    ],
)
def test_two_spellings_of_one_value_are_one_object(first, second):
    assert read(first) is read(second)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("256 : i8", "integer constant out of range for attribute"),
        ("1 : f32", "unexpected decimal integer literal for a floating point value"),
        ("vector<0xf32>", "vector types must have positive constant sizes"),
        ("vector<4>", "expected 'x' in dimension list"),
        ("memref<4xf32, strided<[1, 1]>>", "expected the number of strides to match the rank"),
        ("dense<[1, 2]> : tensor<3xi8>", "inferred shape of elements literal ([2]) does not match type ([3])"),
        ("affine_map<(i, j) -> (i * j)>", "non-affine expression"),
        ("{a, a}", "duplicate key 'a' in dictionary attribute"),
        ("#nvvm.mem_scope<warp>", "to be one of: cta, cluster, gpu, sys"),
        ("#nvvm.shape<m = 1>", "struct is missing required parameter: n"),
        ("!llvm.array<2 x void>", "invalid array element type"),
        ("#missing", "undefined symbol alias id 'missing'"),
    ],
)
def test_bad_values(text, message):
    (error,) = errors_in(f'"my.op"() {{value = {text}}} : () -> ()')
    assert message in error


def test_aliases_come_before_their_uses_but_locations_may_follow():
    check("""
        !word = i32
        llvm.func @f(!word loc(#late)) loc(#late)
        llvm.func @g(!byte)
        //           ^^^^^ undefined-alias: undefined symbol alias id 'byte'
        llvm.func @h() loc(#never)
        //                 ^^^^^^ undefined-alias: operation location alias was never defined
        !byte = i8
        #late = loc("a.py":1:1)
    """)


def test_resources():
    text = '{-#\n  dialect_resources: { builtin: { blob: "%s" } }\n#-}\nllvm.func @f()'
    assert errors_in(text % "0x040000000102") == []
    assert errors_in(text % "nope") == ["expected hex string blob for key 'blob'"]


@pytest.mark.parametrize(("name", "code"), [("f16", "e"), ("f32", "f"), ("f64", "d")])
def test_floats_round_as_the_machine_does(name, code):
    rng = random.Random(name)
    for _ in range(500):
        number = rng.uniform(-1, 1) * 2.0 ** rng.randint(-30, 14)
        packed = struct.pack(f">{code}", number)
        assert FLOAT_FORMATS[name].encode(number) == int.from_bytes(packed)
        assert FLOAT_FORMATS[name].decode(int.from_bytes(packed)) == struct.unpack(f">{code}", packed)[0]
