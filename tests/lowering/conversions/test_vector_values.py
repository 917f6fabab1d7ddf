"""Runs the vector dialect's ops on the host, and reads their results through `vector.print`."""

import ctypes
from ast import literal_eval
from math import inf

import pytest
from llvmlite import binding as llvm

from lowered import lowered, problems_of

_printed = []
_RUNNER = {
    **{
        f"print{name}": ctypes.CFUNCTYPE(None)(lambda text=text: _printed.append(text))
        for name, text in {"Open": "[", "Close": "]", "Comma": ",", "Newline": ","}.items()
    },
    **{
        f"print{name}": ctypes.CFUNCTYPE(None, type_)(
            lambda value: _printed.append(repr(value).replace("inf", "1e999"))
        )
        for name, type_ in {
            "I64": ctypes.c_int64,
            "U64": ctypes.c_uint64,
            "F32": ctypes.c_float,
            "String": ctypes.c_char_p,
        }.items()
    },
}
_VALUES = """
  %s = arith.constant 9 : i32
  %z = arith.constant dense<7> : vector<i32>
  %u = arith.constant dense<[10, 20]> : vector<2xi32>
  %v = arith.constant dense<[3, -1, 2]> : vector<3xi32>
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %q = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi32>
  %c = arith.constant dense<[[[0, 1], [2, 3]], [[4, 5], [6, 7]]]> : vector<2x2x2xi32>
  %f = arith.constant dense<[-4.0, -0.5, -2.0]> : vector<3xf32>
  %k = arith.constant dense<[true, false, true]> : vector<3xi1>
  %l = arith.constant dense<[[true, false, true], [false, true, false]]> : vector<2x3xi1>
"""


def function(body):
    return f"func.func @f(%zero: index, %one: index) {{{_VALUES}{body}\n return\n}}"


def output(body, version=None):
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    module = llvm.parse_assembly(lowered(function(body), version=version))
    machine = llvm.Target.from_default_triple().create_target_machine(opt=0)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    for name, callback in _RUNNER.items():
        llvm.add_symbol(name, ctypes.cast(callback, ctypes.c_void_p).value)
    with llvm.create_mcjit_compiler(module, machine) as engine:
        engine.finalize_object()
        _printed.clear()
        ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_int64)(engine.get_function_address("f"))(0, 1)
    return literal_eval(f"[{''.join(_printed)}]")


def result(op, type_):
    return output(f"%r = vector.{op}\n vector.print %r : {type_}")[0]


def contraction(left, right, accumulator, iterators, kind="add"):
    inputs = ", ".join("ijk"[: len(iterators)])
    maps = ", ".join(f"affine_map<({inputs}) -> ({', '.join(each)})>" for each in (left, right, accumulator))
    types = ", ".join('"parallel"' if each == "p" else '"reduction"' for each in iterators)
    return f"contract {{indexing_maps = [{maps}], iterator_types = [{types}], kind = #vector.kind<{kind}>}}"


U, V, M, Q, C = (f"vector<{shape}xi32>" for shape in ("2", "3", "2x3", "2x2", "2x2x2"))
F, K, L = "vector<3xf32>", "vector<3xi1>", "vector<2x3xi1>"


@pytest.mark.parametrize(
    ("op", "type_", "expected"),
    [
        (f"extract %m[1] : {V} from {M}", V, [4, 5, 6]),
        (f"extract %c[%one, 0, %one] : i32 from {C}", "i32", 5),
        (f"extract %c[%zero] : {Q} from {C}", Q, [[0, 1], [2, 3]]),
        ("extract %z[] : i32 from vector<i32>", "i32", 7),
        (f"insert %s, %m[0, 2] : i32 into {M}", M, [[1, 2, 9], [4, 5, 6]]),
        (f"insert %s, %m[%one, %zero] : i32 into {M}", M, [[1, 2, 3], [9, 5, 6]]),
        (f"insert %u, %c[1, %zero] : {U} into {C}", C, [[[0, 1], [2, 3]], [[10, 20], [6, 7]]]),
        ("insert %s, %z[] : i32 into vector<i32>", "vector<i32>", [9]),
        (f"broadcast %s : i32 to {Q}", Q, [[9, 9], [9, 9]]),
        (f"broadcast %z : vector<i32> to {V}", V, [7, 7, 7]),
        (f"broadcast %v : {V} to {M}", M, [[3, -1, 2]] * 2),
        ("from_elements %zero, %one, %one, %one : vector<2x2xindex>", "vector<2x2xindex>", [[0, 1], [1, 1]]),
        ("step : vector<3xindex>", "vector<3xindex>", [0, 1, 2]),
        (f"shuffle %u, %v [4, 0, 2] : {U}, {V}", V, [2, 10, 3]),
        (f"shuffle %m, %m [3, 0] : {M}, {M}", M, [[4, 5, 6], [1, 2, 3]]),
        ("shuffle %z, %z [1, 0] : vector<i32>, vector<i32>", U, [7, 7]),
        (
            f"extract_strided_slice %m {{offsets = [0, 1], sizes = [2, 2], strides = [1, 1]}} : {M} to {Q}",
            Q,
            [[2, 3], [5, 6]],
        ),
        (
            f"insert_strided_slice %u, %m {{offsets = [1, 1], strides = [1]}} : {U} into {M}",
            M,
            [[1, 2, 3], [4, 10, 20]],
        ),
        (f"shape_cast %m : {M} to vector<3x2xi32>", "vector<3x2xi32>", [[1, 2], [3, 4], [5, 6]]),
        (f"shape_cast %c : {C} to vector<8xi32>", "vector<8xi32>", list(range(8))),
        (f"transpose %c, [1, 2, 0] : {C} to {C}", C, [[[0, 4], [1, 5]], [[2, 6], [3, 7]]]),
        (f"interleave %u, %u : {U} -> vector<4xi32>", "vector<4xi32>", [10, 10, 20, 20]),
        (f"bitcast %q : {Q} to vector<2x1xi64>", "vector<2x1xi64>", [[1 + (2 << 32)], [3 + (4 << 32)]]),
        (f"constant_mask [1, 2] : {L}", L, [[1, 1, 0], [0, 0, 0]]),
        (f"create_mask %one, %one : {L}", L, [[1, 0, 0], [0, 0, 0]]),
        ("create_mask %one : vector<i1>", "vector<i1>", [1]),
        (f"fma %f, %f, %f : {F}", F, [12, -0.25, 2]),
        (f"outerproduct %u, %v, %m : {U}, {V}", M, [[31, -8, 23], [64, -15, 46]]),
        (f"outerproduct %v, %s, %v {{kind = #vector.kind<maxsi>}} : {V}, i32", V, [27, -1, 18]),
        (f"reduction <minui>, %v : {V} into i32", "i32", 2),
        (f"reduction <mul>, %v, %s : {V} into i32", "i32", -54),
        (f"reduction <add>, %f fastmath<fast> : {F} into f32", "f32", -6.5),
        (f"multi_reduction <add>, %m, %u [1] : {M} to {U}", U, [16, 35]),
        (f"multi_reduction <add>, %m, %v [0] : {M} to {V}", V, [8, 6, 11]),
        (f"multi_reduction <add>, %c, %u [0, 2] : {C} to {U}", U, [20, 38]),
        (f"multi_reduction <mul>, %m, %s [0, 1] : {M} to i32", "i32", 6480),
        (f"{contraction('ik', 'kj', 'ij', 'ppr')} %q, %m, %m : {Q}, {M} into {M}", M, [[10, 14, 18], [23, 31, 39]]),
        (f"{contraction('ik', 'jk', 'ji', 'ppr')} %m, %m, %q : {M}, {M} into {Q}", Q, [[15, 34], [35, 81]]),
        (f"{contraction('ij', 'ji', '', 'rr')} %q, %q, %s : {Q}, {Q} into i32", "i32", 38),
        (f"{contraction('ij', 'j', 'i', 'pr', 'maxsi')} %m, %v, %u : {M}, {V} into {U}", U, [10, 20]),
        (f"mask %k {{ vector.reduction <minsi>, %v : {V} into i32 }} : {K} -> i32", "i32", 2),
        (f"mask %k {{ vector.reduction <maximumf>, %f : {F} into f32 }} : {K} -> f32", "f32", -2),
        (f"mask %k {{ vector.reduction <maxnumf>, %f : {F} into f32 }} : {K} -> f32", "f32", -2),
        (f"mask %l {{ vector.multi_reduction <add>, %m, %v [0] : {M} to {V} }} : {L} -> {V}", V, [4, 4, 5]),
        (f"mask %l {{ vector.multi_reduction <add>, %m, %u [1] : {M} to {U} }} : {L} -> {U}", U, [14, 25]),
        (f"mask %l {{ vector.outerproduct %u, %v, %m : {U}, {V} }} : {L} -> {M}", M, [[31, 2, 23], [4, -15, 6]]),
        (
            f"mask %l {{ vector.{contraction('ij', 'j', 'i', 'pr')} %m, %v, %u : {M}, {V} into {U} }} : {L} -> {U}",
            U,
            [19, 15],
        ),
        (f"mask %k {{ vector.yield %v : {V} }} : {K} -> {V}", V, [3, -1, 2]),
    ],
)
def test_value(op, type_, expected):
    assert result(op, type_) == expected


def test_broadcast_stretches_unit_dimensions():
    body = f"""
      %a = vector.shape_cast %u : {U} to vector<2x1xi32>
      %b = vector.broadcast %a : vector<2x1xi32> to {C}
      vector.print %b : {C}"""
    assert output(body) == [[[[10, 10], [20, 20]]] * 2]


def test_ops_with_several_results():
    body = f"""
      %a, %b = vector.deinterleave %q : {Q} -> vector<2x1xi32>
      %e:6 = vector.to_elements %m : {M}
      vector.print %a : vector<2x1xi32>
      vector.print %b : vector<2x1xi32>
      vector.print %e#4 : i32"""
    assert output(body) == [[[1], [3]], [[2], [4]], 5]


@pytest.mark.parametrize(
    ("operands", "inclusive", "dimension", "types", "expected"),
    [
        ("%m, %u", "true", 1, (M, U), [[[1, 3, 6], [4, 9, 15]], [6, 15]]),
        ("%m, %v", "false", 0, (M, V), [[[3, -1, 2], [4, 1, 5]], [4, 1, 5]]),
        ("%v, %z", "false", 0, (V, "vector<i32>"), [[7, 10, 9], [9]]),
    ],
)
def test_scan(operands, inclusive, dimension, types, expected):
    body = f"""
      %a, %b = vector.scan <add>, {operands} {{inclusive = {inclusive}, reduction_dim = {dimension}}} : {", ".join(types)}
      vector.print %a : {types[0]}
      vector.print %b : {types[1]}"""
    assert output(body) == expected


def test_contraction_sign_extends_narrow_factors():
    body = f"""
      %a = arith.constant dense<[-100, 100]> : vector<2xi8>
      %b = arith.constant dense<[100, 3]> : vector<2xi8>
      %r = vector.{contraction("i", "i", "", "r")} %a, %b, %s : vector<2xi8>, vector<2xi8> into i32
      vector.print %r : i32"""
    assert output(body) == [-9691]


def test_an_empty_mask_leaves_the_neutral_element_or_the_passthru():
    body = f"""
      %none = vector.create_mask %zero : {K}
      %a = vector.mask %none {{ vector.reduction <maximumf>, %f : {F} into f32 }} : {K} -> f32
      %nines = vector.broadcast %s : i32 to {V}
      %b = vector.mask %none, %nines {{ vector.yield %v : {V} }} : {K} -> {V}
      vector.print %a : f32
      vector.print %b : {V}"""
    assert output(body) == [-inf, [9, 9, 9]]


def test_a_string_is_printed_as_written():
    assert output('vector.print str "a\\22\\C3\\A9%d"') == ['a"é%d'.encode()]


def test_a_full_mask_is_no_mask():
    body = f"""
      %all = vector.constant_mask [3] : {K}
      %a = vector.mask %all {{ vector.reduction <add>, %f fastmath<reassoc> : {F} into f32 }} : {K} -> f32"""
    assert "call reassoc float @llvm.vector.reduce.fadd.v3f32" in lowered(function(body))


def test_a_kind_of_a_later_version():
    body = f"%a = vector.reduction <minimumnumf>, %f : {F} into f32"
    assert "llvm.intr.vector.reduce.fminimumnum" in lowered(function(body), "mlir", "2026-11")


@pytest.mark.parametrize(
    ("arguments", "op", "reason"),
    [
        ("%a: vector<[4]xf32>", "reduction <add>, %a : vector<[4]xf32> into f32", "scalable"),
        ("%a: vector<4xf8E5M2>", "reduction <add>, %a : vector<4xf8E5M2> into f8E5M2", "no arithmetic on 'f8E5M2'"),
        ("%a: f32", "broadcast %a : f32 to vector<100000x100000xf32>", "too large"),
    ],
)
def test_what_cannot_be_lowered_is_a_problem_on_its_line(arguments, op, reason):
    ((line, message),) = problems_of(f"func.func @f({arguments}) {{\n %r = vector.{op}\n return\n}}")
    assert line == 1
    assert reason in message


def test_only_an_element_of_its_own_type_goes_into_a_vector():
    text = "func.func @f(%a: memref<4xf32>, %b: vector<f32>) {\n%1 = vector.insert %a, %b[] : memref<4xf32> into vector<f32>\nreturn\n}"
    assert "is not the shape of a part" in str(problems_of(text))
