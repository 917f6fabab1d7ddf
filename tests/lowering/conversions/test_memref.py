"""Memref ops, run on the host."""

import ctypes
from itertools import product

import pytest
from llvmlite import binding as llvm

from lowered import lowered, problems_of

NUMBERS = range(7)
PARAMETERS = ", ".join(f"%n{number}: index" for number in NUMBERS)
DYNAMIC_2D = "memref<?x?xindex, strided<[?, ?], offset: ?>>"
GRID = "%grid = memref.expand_shape %m [[0, 1]] output_shape [4, 6] : memref<24xindex> into memref<4x6xindex>"
LOOSE = f"{GRID}\n%loose = memref.cast %grid : memref<4x6xindex> to {DYNAMIC_2D}"
UNRANKED = f"{GRID}\n%any = memref.cast %grid : memref<4x6xindex> to memref<*xindex>"


def function(body, around=""):
    return f"{around}\nfunc.func @f(%m: memref<24xindex>, %out: memref<?xindex>, {PARAMETERS}) {{\n{body}\nreturn\n}}"


def run(body, *results, around=""):
    """The values of the named indices. `%m` holds 0 to 23, and `%n3` is a 3 that the lowering cannot see."""
    for at, name in enumerate(results):
        body += f"\n%at{at} = arith.constant {at} : index\nmemref.store {name}, %out[%at{at}] : memref<?xindex>"
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    module = llvm.parse_assembly(lowered(function(body, around)))
    engine = llvm.create_mcjit_compiler(module, llvm.Target.from_default_triple().create_target_machine(opt=0))
    memory, out = (ctypes.c_int64 * 24)(*range(24)), (ctypes.c_int64 * len(results))()
    arguments = [part for each in (memory, out) for part in (*[ctypes.addressof(each)] * 2, 0, len(each), 1)]
    arguments += NUMBERS
    ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * len(arguments))(engine.get_function_address("f"))(*arguments)
    return list(out)


def contents(body, type_, shape, around=""):
    """The elements of `%v`, whose sizes must be these."""
    names = [f"%size{at}" for at in range(len(shape))]
    body += "".join(f"\n{name} = memref.dim %v, %n{at} : {type_}" for at, name in enumerate(names))
    for at, indices in enumerate(product(*map(range, shape))):
        names.append(f"%element{at}")
        body += f"\n{names[-1]} = memref.load %v[{', '.join(f'%n{index}' for index in indices)}] : {type_}"
    values = run(body, *names, around=around)
    assert values[: len(shape)] == list(shape)
    return values[len(shape) :]


@pytest.mark.parametrize(
    ("body", "type_", "shape", "expected"),
    [
        (
            f"{GRID}\n%v = memref.subview %grid[1, 2] [2, 2] [2, 3] : memref<4x6xindex> to",
            "memref<2x2xindex, strided<[12, 3], offset: 8>>",
            (2, 2),
            [8, 11, 20, 23],
        ),
        (
            f"{LOOSE}\n%v = memref.subview %loose[%n1, %n2] [%n2, %n2] [%n2, %n3] : {DYNAMIC_2D} to",
            DYNAMIC_2D,
            (2, 2),
            [8, 11, 20, 23],
        ),
        (
            f"{LOOSE}\n%v = memref.subview %loose[0, %n5] [%n3, 1] [1, 1] : {DYNAMIC_2D} to",
            "memref<?xindex, strided<[?], offset: ?>>",
            (3,),
            [5, 11, 17],
        ),
        (
            "%v = memref.subview %m[9] [3] [-2] : memref<24xindex> to",
            "memref<3xindex, strided<[-2], offset: 9>>",
            (3,),
            [9, 7, 5],
        ),
        (
            f"{LOOSE}\n%v = memref.transpose %loose (i, j) -> (j, i) : {DYNAMIC_2D} to",
            DYNAMIC_2D,
            (6, 4),
            [row * 6 + column for column in range(6) for row in range(4)],
        ),
        (
            f"{UNRANKED}\n%v = memref.reinterpret_cast %any to offset: [%n4], sizes: [%n2, %n2], strides: [%n1, %n5]"
            " : memref<*xindex> to",
            DYNAMIC_2D,
            (2, 2),
            [4, 9, 5, 10],
        ),
        (
            """%s = memref.subview %m[%n1] [%n6] [%n2] : memref<24xindex> to memref<?xindex, strided<[?], offset: ?>>
            %v = memref.expand_shape %s [[0, 1]] output_shape [%n2, %n3]
              : memref<?xindex, strided<[?], offset: ?>> into""",
            DYNAMIC_2D,
            (2, 3),
            [1, 3, 5, 7, 9, 11],
        ),
        (
            f"""{LOOSE}
            %column = memref.subview %loose[0, 2] [%n3, %n1] [1, 1] : {DYNAMIC_2D} to {DYNAMIC_2D}
            %v = memref.collapse_shape %column [[0, 1]] : {DYNAMIC_2D} into""",
            "memref<?xindex, strided<[?], offset: ?>>",
            (3,),
            [2, 8, 14],
        ),
        (
            f"{UNRANKED}\n%v = memref.cast %any : memref<*xindex> to",
            "memref<?x?xindex>",
            (4, 6),
            list(range(24)),
        ),
        (
            """%shape = memref.subview %m[2] [2] [1] : memref<24xindex> to memref<2xindex, strided<[1], offset: 2>>
            %copy = memref.alloca() : memref<2xindex>
            memref.copy %shape, %copy : memref<2xindex, strided<[1], offset: 2>> to memref<2xindex>
            %six = memref.subview %m[0] [6] [1] : memref<24xindex> to memref<6xindex>
            %v = memref.reshape %six(%copy) : (memref<6xindex>, memref<2xindex>) ->""",
            "memref<?x?xindex>",
            (2, 3),
            list(range(6)),
        ),
        (
            """%shape = memref.alloca(%n2) : memref<?xindex>
            memref.store %n6, %shape[%n0] : memref<?xindex>
            memref.store %n4, %shape[%n1] : memref<?xindex>
            %any = memref.reshape %m(%shape) : (memref<24xindex>, memref<?xindex>) -> memref<*xindex>
            %v = memref.cast %any : memref<*xindex> to""",
            DYNAMIC_2D,
            (6, 4),
            list(range(24)),
        ),
        (
            f"""{UNRANKED}
            %far = memref.memory_space_cast %any : memref<*xindex> to memref<*xindex, 1>
            %v = memref.cast %far : memref<*xindex, 1> to""",
            "memref<?x?xindex, 1>",
            (4, 6),
            list(range(24)),
        ),
    ],
)
def test_a_view_shows_the_right_elements(body, type_, shape, expected):
    assert contents(f"{body} {type_}", type_, shape) == expected


def test_a_view_of_bytes_starts_at_its_shift():
    body = """%bytes = memref.alloc() : memref<64xi8>
        %eight = arith.constant 8 : index
        %all = memref.view %bytes[%n0][] : memref<64xi8> to memref<8xindex>
        %head = memref.subview %m[0] [8] [1] : memref<24xindex> to memref<8xindex>
        memref.copy %head, %all : memref<8xindex> to memref<8xindex>
        %v = memref.view %bytes[%eight][%n3] : memref<64xi8> to memref<2x?xindex>"""
    assert contents(body, "memref<2x?xindex>", (2, 3)) == [1, 2, 3, 4, 5, 6]


def test_a_strided_copy_needs_no_runtime_library():
    body = f"""{LOOSE}
        %part = memref.subview %loose[%n1, %n0] [%n2, %n3] [%n2, %n2] : {DYNAMIC_2D} to {DYNAMIC_2D}
        %v = memref.alloc(%n3, %n2) : memref<?x?xindex>
        %turned = memref.transpose %v (i, j) -> (j, i) : memref<?x?xindex> to memref<?x?xindex, strided<[1, ?]>>
        memref.copy %part, %turned : {DYNAMIC_2D} to memref<?x?xindex, strided<[1, ?]>>"""
    assert contents(body, "memref<?x?xindex>", (3, 2)) == [6, 18, 8, 20, 10, 22]


def test_metadata_gives_the_offset_sizes_and_strides():
    body = f"""{LOOSE}
        %part = memref.subview %loose[%n1, %n2] [%n2, %n1] [%n2, %n3] : {DYNAMIC_2D} to {DYNAMIC_2D}
        %p:6 = memref.extract_strided_metadata %part : {DYNAMIC_2D} -> memref<index>, index, index, index, index, index
        %first = memref.load %p#0[] : memref<index>"""
    assert run(body, "%first", *(f"%p#{at}" for at in range(1, 6))) == [0, 8, 2, 1, 12, 3]


def test_an_unranked_memref_knows_its_rank_and_sizes():
    body = f"{UNRANKED}\n%rank = memref.rank %any : memref<*xindex>\n%size = memref.dim %any, %n1 : memref<*xindex>"
    assert run(body, "%rank", "%size") == [2, 6]


@pytest.mark.parametrize(
    ("allocation", "type_", "alignment"),
    [
        ("alloc() {alignment = 4096}", "memref<3xi8>", 4096),
        ("alloca() {alignment = 256}", "memref<3xi8>", 256),
        ("alloc()", "memref<3xvector<64xf32>>", 256),
    ],
)
def test_allocations_are_aligned(allocation, type_, alignment):
    body = f"%a = memref.{allocation} : {type_}\n%p = memref.extract_aligned_pointer_as_index %a : {type_} -> index"
    assert run(body, "%p")[0] % alignment == 0


def test_an_allocation_has_room_for_its_padding():
    assert "alloca float, i64 15," in lowered(
        function("%a = memref.alloca() : memref<3x4xf32, strided<[5, 1], offset: 1>>")
    )


@pytest.mark.parametrize("size", [2, 6])
def test_realloc_keeps_the_elements(size):
    body = f"""%old = memref.alloc(%n3) : memref<?xindex>
        memref.store %n5, %old[%n1] : memref<?xindex>
        %new = memref.realloc %old(%n{size}) : memref<?xindex> to memref<?xindex>
        %kept = memref.load %new[%n1] : memref<?xindex>
        %size = memref.dim %new, %n0 : memref<?xindex>
        memref.dealloc %new : memref<?xindex>"""
    assert run(body, "%kept", "%size") == [5, size]


def test_a_scope_gives_its_stack_back():
    scope = """memref.alloca_scope -> index {
          %a = memref.alloca(%n6) : memref<?xindex>
          %p = memref.extract_aligned_pointer_as_index %a : memref<?xindex> -> index
          memref.alloca_scope.return %p : index
        }"""
    first, second = run(f"%first = {scope}\n%second = {scope}", "%first", "%second")
    assert first == second


@pytest.mark.parametrize(
    ("type_", "value", "shape", "expected"),
    [
        ("memref<2x2xindex>", "dense<[[1, 2], [3, 4]]>", (2, 2), [1, 2, 3, 4]),
        ("memref<3xindex>", "dense<7>", (3,), [7, 7, 7]),
        ("memref<index>", "dense<9>", (), [9]),
    ],
)
def test_a_global_holds_its_value(type_, value, shape, expected):
    around = f'memref.global "private" constant @g : {type_} = {value}'
    assert contents(f"%v = memref.get_global @g : {type_}", type_, shape, around) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('"private" @g : memref<4xf16, 3> = uninitialized', "private addrspace(3) global [4 x half] undef"),
        ('"private" @g : memref<0xi8, 3> {alignment = 16}', "external addrspace(3) global [0 x i8], align 16"),
        ("constant @g : memref<2xi32> = dense<[1, 2]>", "constant [2 x i32] [i32 1, i32 2]"),
    ],
)
def test_a_global_keeps_its_linkage_and_space(source, expected):
    assert f"@g = {expected}" in lowered(f"memref.global {source}")


@pytest.mark.parametrize(
    ("kind", "expected"),
    {"addi": 3, "muli": -18, "assign": -3, "maxs": 6, "maxu": -3, "mins": -3, "minu": 6, "andi": 4, "xori": -5}.items(),
)
def test_an_atomic_gives_the_old_value_and_stores_the_new(kind, expected):
    body = f"""%cell = memref.alloca() : memref<i64>
        %six = arith.constant 6 : i64
        %operand = arith.constant -3 : i64
        memref.store %six, %cell[] : memref<i64>
        %old = memref.atomic_rmw {kind} %operand, %cell[] : (i64, memref<i64>) -> i64
        %new = memref.load %cell[] : memref<i64>
        %before = arith.index_cast %old : i64 to index
        %after = arith.index_cast %new : i64 to index"""
    assert run(body, "%before", "%after") == [6, expected]


def test_a_generic_atomic_updates_a_float():
    body = """%cell = memref.alloca() : memref<f32>
        %three = arith.constant 3.0 : f32
        memref.store %three, %cell[] : memref<f32>
        %old = memref.generic_atomic_rmw %cell[] : memref<f32> {
        ^bb0(%current: f32):
          %square = arith.mulf %current, %current : f32
          memref.atomic_yield %square : f32
        }
        %new = memref.load %cell[] : memref<f32>
        %number = arith.fptosi %new : f32 to i32
        %after = arith.index_cast %number : i32 to index"""
    assert run(body, "%after") == [9]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("%x = memref.load %m[%n0] {alignment = 64, nontemporal = true} : memref<24xindex>", "align 64, !nontemporal"),
        ("memref.store %n0, %m[%n0] {alignment = 32} : memref<24xindex>", "align 32"),
        ("memref.prefetch %m[%n0], write, locality<2>, data : memref<24xindex>", "i32 1, i32 2, i32 1)"),
        ("%x = memref.assume_alignment %m, 16 : memref<24xindex>", '[ "align"(ptr'),
        ("%x:2 = memref.distinct_objects %m, %out : memref<24xindex>, memref<?xindex>", '"separate_storage"(ptr'),
    ],
)
def test_hints_reach_llvm(body, expected):
    assert expected in lowered(function(body))


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("%a = memref.alloc()[%n1] : memref<4xf32, strided<[?]>>", "does not tell how much memory"),
        ("%a = memref.alloc() : memref<4xf32, affine_map<(i) -> (i mod 2)>>", "has no strided layout"),
        ("memref.dma_wait %m[%n0], %n1 : memref<24xindex>", "no DMA engine"),
    ],
)
def test_what_has_no_exact_lowering_is_reported_on_its_line(body, reason):
    ((line, message),) = problems_of(function(body))
    assert line == 2
    assert reason in message


def test_a_cast_does_not_hide_that_a_copy_is_contiguous():
    text = lowered(function(f"{LOOSE}\nmemref.copy %loose, %grid : {DYNAMIC_2D} to memref<4x6xindex>"))
    assert "@llvm.memcpy" in text
    assert "memrefCopy" not in text


def test_a_later_version_marks_a_load_invariant():
    body = "%x = memref.load %m[%n0] invariant(true) : memref<24xindex>"
    assert "!invariant.load" in lowered(function(body), version="2026-11")
