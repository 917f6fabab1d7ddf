"""The vector ops that touch memory, where the differential test cannot follow because MLIR does not lower them."""

import ctypes

import pytest
from llvmlite import binding as llvm

from lowered import lowered, problems_of

GRID = "memref<4x6xi8>"
COLUMN = "memref<4xi8, strided<[6]>>"
PRELUDE = f"""
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%c3 = arith.constant 3 : index
%pad = arith.constant -1 : i8
%grid = memref.view %m[%c0][] : memref<24xi8> to {GRID}
%column = memref.subview %grid[0, 0] [4, 1] [1, 1] : {GRID} to {COLUMN}
%mask = arith.constant dense<[[true, false], [true, true]]> : vector<2x2xi1>
%fill = arith.constant dense<[[-1, -2], [-3, -4]]> : vector<2x2xi8>
"""


def function(body):
    return f"func.func @f(%m: memref<24xi8>) {{{PRELUDE}{body}\nreturn\n}}"


def memory_after(body, version=None):
    """`%m` starts out holding 0 to 23."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    module = llvm.parse_assembly(lowered(function(body), version=version))
    engine = llvm.create_mcjit_compiler(module, llvm.Target.from_default_triple().create_target_machine(opt=0))
    memory = (ctypes.c_int8 * 24)(*range(24))
    arguments = [*[ctypes.addressof(memory)] * 2, 0, 24, 1]
    ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * 5)(engine.get_function_address("f"))(*arguments)
    return list(memory)


def loaded(body, shape="2x2", version=None):
    """The four elements of `%v`."""
    flat = f"%flat = vector.shape_cast %v : vector<{shape}xi8> to vector<4xi8>"
    return memory_after(f"{body}\n{flat}\nvector.store %flat, %m[%c0] : memref<24xi8>, vector<4xi8>", version)[:4]


def changes(body):
    return {at: value for at, value in enumerate(memory_after(body)) if value != at}


@pytest.mark.parametrize("version", ["22", "2026-08", "2026-11"])
def test_loads_of_several_dimensions_follow_the_strides(version):
    assert loaded(f"%v = vector.load %grid[%c1, %c3] : {GRID}, vector<2x2xi8>", version=version) == [9, 10, 15, 16]
    types = f"{GRID}, vector<2x2xi1>, vector<2x2xi8> into vector<2x2xi8>"
    assert loaded(f"%v = vector.maskedload %grid[%c1, %c3], %mask, %fill : {types}", version=version) == [9, -2, 15, 16]


def test_stores_of_several_dimensions_follow_the_strides():
    assert changes(f"vector.store %fill, %grid[%c1, %c3] : {GRID}, vector<2x2xi8>") == {9: -1, 10: -2, 15: -3, 16: -4}
    store = f"vector.maskedstore %grid[%c1, %c3], %mask, %fill : {GRID}, vector<2x2xi1>, vector<2x2xi8>"
    assert changes(store) == {9: -1, 15: -3, 16: -4}


def test_gathers_and_scatters_scale_by_the_last_stride():
    at = "%at = arith.constant dense<[[2, 99], [-1, 0]]> : vector<2x2xi32>"
    access = f"%column[%c1][%at], %mask, %fill : {COLUMN}, vector<2x2xi32>, vector<2x2xi1>, vector<2x2xi8>"
    assert loaded(f"{at}\n%v = vector.gather {access} into vector<2x2xi8>") == [18, -2, 0, 6]
    assert changes(f"{at}\nvector.scatter {access}") == {18: -1, 0: -3, 6: -4}


def test_a_masked_gather_heeds_both_masks():
    body = """%at = arith.constant dense<[[5, 6], [7, 8]]> : vector<2x2xi32>
    %outer = arith.constant dense<[[true, true], [false, true]]> : vector<2x2xi1>
    %v = vector.mask %outer {
      vector.gather %m[%c0][%at], %mask, %fill
        : memref<24xi8>, vector<2x2xi32>, vector<2x2xi1>, vector<2x2xi8> into vector<2x2xi8>
    } : vector<2x2xi1> -> vector<2x2xi8>"""
    assert loaded(body) == [5, -2, -3, 8]


def test_a_masked_read_takes_the_other_lanes_from_the_passthru():
    body = f"""%v = vector.mask %mask, %fill {{
      vector.transfer_read %grid[%c1, %c3], %pad {{permutation_map = affine_map<(i, j) -> (j, i)>}}
        : {GRID}, vector<2x2xi8>
    }} : vector<2x2xi1> -> vector<2x2xi8>"""
    assert loaded(body) == [9, 15, -3, 16]


def test_a_transposed_transfer_takes_its_mask_in_the_order_of_memory():
    attributes = "{permutation_map = affine_map<(i, j) -> (j, i)>}"
    read = f"%v = vector.transfer_read %grid[%c1, %c3], %pad, %mask {attributes} : {GRID}, vector<2x2xi8>"
    assert loaded(read) == [9, 15, -1, 16]
    write = f"vector.transfer_write %fill, %grid[%c3, %c3], %mask {attributes} : vector<2x2xi8>, {GRID}"
    assert changes(write) == {21: -1}


def test_a_transfer_pads_beyond_the_end_of_a_strided_dimension():
    assert loaded(f"%v = vector.transfer_read %column[%c1], %pad : {COLUMN}, vector<4xi8>", "4") == [6, 12, 18, -1]


def test_a_transfer_may_move_one_element():
    attributes = "{in_bounds = [true, true], permutation_map = affine_map<(i, j) -> (0, 0)>}"
    assert loaded(f"%v = vector.transfer_read %grid[%c1, %c3], %pad {attributes} : {GRID}, vector<2x2xi8>") == [9] * 4
    read = f"%v = vector.transfer_read %grid[%c1, %c3], %pad : {GRID}, vector<i8>"
    assert changes(f"{read}\nvector.transfer_write %v, %column[%c1] : vector<i8>, {COLUMN}") == {6: 9}


def test_a_memref_of_vectors_moves_whole_elements():
    rows = "memref<4xvector<2xi8>>"
    body = f"""%pairs = memref.view %m[%c0][] : memref<24xi8> to {rows}
    %pads = vector.broadcast %pad : i8 to vector<2xi8>
    %v = vector.transfer_read %pairs[%c3], %pads : {rows}, vector<2x2xi8>"""
    assert loaded(body) == [6, 7, -1, -1]
    assert changes(f"{body}\nvector.transfer_write %fill, %pairs[%c3] : vector<2x2xi8>, {rows}") == {6: -1, 7: -2}


def test_a_type_cast_views_the_same_bytes():
    body = """%square = memref.view %m[%c0][] : memref<24xi8> to memref<2x2xi8>
    %whole = vector.type_cast %square : memref<2x2xi8> to memref<vector<2x2xi8>>
    memref.store %fill, %whole[] : memref<vector<2x2xi8>>"""
    assert changes(body) == {0: -1, 1: -2, 2: -3, 3: -4}


def test_each_bit_in_a_memref_has_a_byte_of_its_own():
    body = """%bits = memref.view %m[%c0][] : memref<24xi8> to memref<4x6xi1>
    vector.store %mask, %bits[%c1, %c3] : memref<4x6xi1>, vector<2x2xi1>"""
    assert changes(body) == {9: 1, 10: 0, 15: 1, 16: 1}


def test_a_promised_alignment_holds_for_later_rows_only_as_far_as_the_stride_allows():
    attributes = "{alignment = 8, nontemporal = true}"
    text = lowered(function(f"%v = vector.load %grid[%c0, %c0] {attributes} : {GRID}, vector<3x2xi8>"))
    loads = [line.split(", ")[2:] for line in text.split("\n") if "load <2 x i8>" in line]
    assert [(alignment, hint.split()[0]) for alignment, hint in loads] == [
        (f"align {size}", "!nontemporal") for size in (8, 2, 4)
    ]


def test_packed_accesses_keep_their_alignment():
    access = "%m[%c0], %lanes, %row {alignment = 16} : memref<24xi8>, vector<2xi1>, vector<2xi8>"
    body = f"""%lanes = vector.extract %mask[0] : vector<2xi1> from vector<2x2xi1>
    %row = vector.extract %fill[0] : vector<2xi8> from vector<2x2xi8>
    %v = vector.expandload {access} into vector<2xi8>
    vector.compressstore {access}"""
    assert lowered(function(body)).count("ptr align 16 ") == 2


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (f"%v = vector.type_cast %grid : {GRID} to memref<vector<4x6xi8>>", "LLVM pads or packs vectors"),
        (f"%v = vector.transfer_read %grid[%c0, %c0], %pad : {GRID}, vector<2xi16>", "are not those of"),
        (
            f"vector.compressstore %grid[%c0, %c0], %mask, %fill : {GRID}, vector<2x2xi1>, vector<2x2xi8>",
            "only a one-dimensional vector",
        ),
    ],
)
def test_what_has_no_exact_lowering_is_a_problem_on_its_line(body, reason):
    ((line, message),) = problems_of(function(body))
    assert line == PRELUDE.count("\n")
    assert reason in message
