from itertools import product

import pytest

from lowered import lowered, problems_of
from oracle import assert_lowers_as_mlir_does

GLOBALS = """
llvm.mlir.global internal @table(dense<1> : tensor<16xi32>) : !llvm.array<16 x i32>
llvm.mlir.global external @other() : i64
llvm.mlir.global extern_weak @weak() : i64
llvm.mlir.global external @shared() {addr_space = 3 : i32, alignment = 16 : i64} : !llvm.array<0 x i8>
llvm.func @callee()
"""
RESOURCES = '{-# dialect_resources: { builtin: { data: "0x040000000000803F000000C0" } } #-}'


def returning(cases):
    """A function for each type and list of ops, which returns the last one's result."""
    return "\n".join(
        f"llvm.func @f{number}() -> {type_} {{\n"
        + "".join(f"  %{at} = llvm.{op}\n" for at, op in enumerate(ops))
        + f"  llvm.return %{len(ops) - 1} : {type_}\n}}"
        for number, (type_, *ops) in enumerate(cases)
    )


def samples(type_, *numbers):
    known = [f"mlir.constant({number} : {type_}) : {type_}" for number in numbers]
    return [f"mlir.undef : {type_}", f"mlir.poison : {type_}", *known]


def test_every_kind_of_literal(program):
    literals = {
        "true": "i8",
        "200 : ui8": "i32",
        "1.5 : f8E4M3FN": "i8",
        "0.1 : f128": "f128",
        "dense<0.5> : vector<[4]xf16>": "vector<[4]xf16>",
        "dense<[1.0, -2.0]> : vector<2xf8E5M2>": "vector<2xi8>",
        "dense<[[1, 2], [3, 4]]> : vector<2x2xi32>": "!llvm.array<2 x vector<2xi32>>",
        "dense<[(1, 2), (0, 0)]> : tensor<2xcomplex<i32>>": "!llvm.array<2 x struct<(i32, i32)>>",
        "sparse<[[0, 1], [1, 0]], [2.0, 3.0]> : tensor<2x2xf32>": "!llvm.array<2 x array<2 x f32>>",
        "sparse<[[1], [2]], 7> : vector<4xi16>": "vector<4xi16>",
        "dense_resource<data> : tensor<2xf32>": "!llvm.array<2 x f32>",
        "[1.0 : f32, 2 : i8]": "!llvm.struct<(f32, i8)>",
        "[[1 : i32], #llvm.zero, #llvm.undef]": "!llvm.array<3 x struct<(i32)>>",
    }
    cases = [(type_, f"mlir.constant({value}) : {type_}") for value, type_ in literals.items()]
    assert_lowers_as_mlir_does(program, f"{returning(cases)}\n{RESOURCES}")


def test_arithmetic_on_numbers_and_undefined_values(program):
    integers = "add sub mul udiv sdiv urem srem and or xor shl lshr ashr"
    groups = [
        ("i8", integers, (0, -1, -128, 3)),
        ("f32", "fadd fsub fmul fdiv frem", ("-0.0", "0.1", "0xFF800001")),
        ("f128", "fsub fdiv frem", ("0.1", "-3.0")),
    ]
    cases = [
        (type_, left, right, f"{name} %0, %1 : {type_}")
        for type_, names, numbers in groups
        for name, (left, right) in product(names.split(), product(samples(type_, *numbers), repeat=2))
    ]
    for op, type_, numbers in [('icmp "eq"', "i8", [1]), ('icmp "sle"', "i8", [-1, 1]), ('fcmp "ult"', "f16", [1.0])]:
        cases += [("i1", *pair, f"{op} %0, %1 : {type_}") for pair in product(samples(type_, *numbers), repeat=2)]
    conditions = ["mlir.undef : i1", "mlir.poison : i1", "mlir.constant(true) : i1"]
    cases += [("i8", *ops, "select %0, %1, %2 : i1, i8") for ops in product(conditions, *[samples("i8", 1)] * 2)]
    assert_lowers_as_mlir_does(program, returning(cases))


def test_addresses(program):
    pointer = "!llvm.ptr"
    table, other, weak = (f"mlir.addressof @{name} : {pointer}" for name in ("table", "other", "weak"))
    null, shared = f"mlir.zero : {pointer}", "mlir.addressof @shared : !llvm.ptr<3>"

    def step(base, index, flags=""):
        return f"getelementptr {flags} %{base}[{index}] : ({pointer}) -> {pointer}, i32"

    def number(at):
        return f"ptrtoint %{at} : {pointer} to i64"

    masks = [(f"mlir.constant({mask} : i64) : i64", "and %2, %3 : i64") for mask in (7, -4, 255)]
    cases = [
        *((pointer, base, step(0, index)) for base in (table, weak, null) for index in (0, 16, 17, -1)),
        (pointer, weak, step(0, 3, "nusw"), step(1, -1, "inbounds")),
        ("i64", table, step(0, 5), number(1), number(0), "sub %2, %3 : i64"),
        *(("i64", table, step(0, 1), number(1), *mask) for mask in masks),
        ("i64", table, number(0), "mlir.constant(2 : i64) : i64", "add %2, %1 : i64", "add %3, %2 : i64"),
        ("i32", table, number(0), "trunc %1 : i64 to i32"),
        ("i64", null, step(0, 1), number(1)),
        (pointer, table, number(0), f"inttoptr %1 : i64 to {pointer}"),
        (
            "!llvm.ptr<3>",
            shared,
            *(f"addrspacecast %{n} : !llvm.ptr<{3 * (1 - n)}> to !llvm.ptr<{3 * n}>" for n in (0, 1)),
        ),
        *(("i1", *pair, f'icmp "ne" %0, %1 : {pointer}') for pair in product([table, other, weak, null], repeat=2)),
        (
            "i1",
            "mlir.constant(8 : i32) : i32",
            f"inttoptr %0 : i32 to {pointer}",
            null,
            f'icmp "eq" %1, %2 : {pointer}',
        ),
        (pointer, f"dso_local_equivalent @callee : {pointer}"),
    ]
    assert_lowers_as_mlir_does(program, GLOBALS + returning(cases))


def test_vectors(program):
    one, index = "mlir.constant(1.0 : f32) : f32", "mlir.constant(0 : i32) : i32"
    cases = [
        (
            type_,
            *(one, index, f"mlir.{start} : {type_}", f"insertelement %0, %2[%1 : i32] : {type_}"),
            *(f"shufflevector %3, %2 {mask} : {type_}", f"fadd %4, %4 : {type_}"),
        )
        for start in ("undef", "poison")
        for type_, mask in [("vector<2xf32>", [0, 0]), ("vector<2xf32>", [-1, 0]), ("vector<[2]xf32>", [0, 0])]
    ]
    cases += [
        ("i32", "mlir.constant(dense<[1, -2]> : vector<2xi16>) : vector<2xi16>", "bitcast %0 : vector<2xi16> to i32")
    ]
    assert_lowers_as_mlir_does(program, returning(cases))


@pytest.mark.parametrize(("version", "expected"), [("22", "zeroinitializer"), ("2026-08", "splat (ptr null)")])
def test_null_pointers_are_spelled_as_the_version_does(version, expected):
    text = returning([("vector<2x!llvm.ptr>", "mlir.zero : vector<2x!llvm.ptr>")])
    assert f"ret <2 x ptr> {expected}" in lowered(text, version=version)


@pytest.mark.parametrize(
    ("value", "reason"),
    [("dense_resource<gone> : vector<3xf32>", "no data for"), ("dense_resource<data> : vector<3xf32>", "has 8 bytes")],
)
def test_a_resource_must_hold_its_elements(value, reason):
    ((_, message),) = problems_of(returning([("vector<3xf32>", f"mlir.constant({value}) : vector<3xf32>")]) + RESOURCES)
    assert reason in message
