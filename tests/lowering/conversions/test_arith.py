"""The arith, index, affine and math dialects: values by running on the host, and calls by reading the IR."""

import ctypes
import math
import re
from dataclasses import replace
from itertools import product

import pytest
from llvmlite import binding as llvm

from lowered import lowered, problems_of
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.ir.floats import FLOAT_FORMATS
from mlir_gpu_lowering.backend.options import Options
from mlir_gpu_lowering.conversions.converter import ModuleState
from mlir_gpu_lowering.preview import lower

C_TYPES = {"i8": ctypes.c_int8, "i32": ctypes.c_int32, "index": ctypes.c_int64}
C_TYPES |= {"f32": ctypes.c_float, "f64": ctypes.c_double}
SMALL_FLOATS = [name for name, layout in FLOAT_FORMATS.items() if layout.width <= 8 and layout.signed]
BYTES = [-128, -127, -7, -6, -2, -1, 0, 1, 2, 3, 6, 7, 127]


def function(body, arguments, result):
    """The arguments are %a, %b and %c, and the result is %r."""
    listed = ", ".join(f"%{name}: {type_}" for name, type_ in zip("abc", arguments.split(), strict=False))
    return f"func.func @f({listed}) -> {result} {{\n{body}\nreturn %r : {result}\n}}"


def compiled(body, arguments, result, version=None):
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    module = llvm.parse_assembly(lowered(function(body, arguments, result), version=version))
    engine = llvm.create_mcjit_compiler(module, llvm.Target.from_default_triple().create_target_machine())
    engine.finalize_object()
    signature = ctypes.CFUNCTYPE(*(C_TYPES[name] for name in (result, *arguments.split())))
    run = signature(engine.get_function_address("f"))
    run.engine = engine
    return run


def shown(text, chip, emit="llvm"):
    preview = lower(Document(text, "22"), emit, options=Options(None, chip))
    assert all(problem.code == "backend-note" for problem in preview.problems)
    return preview.modules[-1].text


def calls(text, chip):
    return re.findall(r"call [^@]*@((?:llvm|__)[\w.]+)", shown(text, chip))


def byte(number):
    return (number + 128) % 256 - 128


@pytest.mark.parametrize(
    ("name", "meaning"),
    [
        ("arith.ceildivsi", lambda a, b: -(-a // b)),
        ("arith.floordivsi", lambda a, b: a // b),
        ("arith.ceildivui", lambda a, b: -(-(a % 256) // (b % 256))),
        ("arith.remsi", lambda a, b: int(math.fmod(a, b))),
        ("arith.maxui", lambda a, b: max(a % 256, b % 256)),
    ],
)
def test_integer_ops(name, meaning):
    run = compiled(f"%r = {name} %a, %b : i8", "i8 i8", "i8")
    pairs = [(a, b) for a, b in product(BYTES, BYTES) if b and (a, b) != (-128, -1)]
    assert [run(*pair) for pair in pairs] == [byte(meaning(*pair)) for pair in pairs]


def test_integer_powers():
    run = compiled("%r = math.ipowi %a, %b : i8", "i8 i8", "i8")
    pairs = [(a, b) for a, b in product(BYTES, BYTES) if a or b >= 0]
    assert [run(*pair) for pair in pairs] == [byte(int(a**b)) for a, b in pairs]


@pytest.mark.parametrize(
    ("body", "meaning"),
    [
        ("%l, %r = arith.mulsi_extended %a, %b : i8", lambda a, b: a * b >> 8),
        ("%l, %r = arith.mului_extended %a, %b : i8", lambda a, b: (a % 256) * (b % 256) >> 8),
        ("%r, %h = arith.mului_extended %a, %b : i8", lambda a, b: a * b),
        (
            "%s, %o = arith.addui_extended %a, %b : i8, i1\n%r = arith.extui %o : i1 to i8",
            lambda a, b: a % 256 + b % 256 >> 8,
        ),
    ],
)
def test_extended_ops(body, meaning):
    run, pairs = compiled(body, "i8 i8", "i8"), list(product(BYTES, BYTES))
    assert [run(*pair) for pair in pairs] == [byte(meaning(*pair)) for pair in pairs]


def test_each_row_of_a_matrix_is_computed():
    body = """
        %x = arith.constant dense<[[-7, 7], [-9, 100]]> : vector<2x2xindex>
        %y = arith.constant dense<[[2, 2], [4, -3]]> : vector<2x2xindex>
        %q = arith.floordivsi %x, %y : vector<2x2xindex>
        %low, %high = arith.mulsi_extended %q, %y : vector<2x2xindex>
        %less = arith.cmpi slt, %low, %x : vector<2x2xindex>
        %s = arith.select %less, %low, %q : vector<2x2xi1>, vector<2x2xindex>
        %n = arith.index_cast %s : vector<2x2xindex> to vector<2x2xi32>
        %flat = vector.shape_cast %n : vector<2x2xi32> to vector<4xi32>
        %r = vector.extract %flat[%a] : i32 from vector<4xi32>
    """
    assert list(map(compiled(body, "index", "i32"), range(4))) == [-8, 6, -12, -34]


def test_a_vector_without_dimensions_has_one_lane():
    body = "%k = arith.constant dense<2.0> : vector<f32>\n%r = arith.mulf %a, %k : vector<f32>"
    assert "fmul <1 x float>" in lowered(function(body, "vector<f32>", "vector<f32>"))


def test_sparse_constants():
    body = """
        %v = arith.constant sparse<[[0, 1], [1, 0]], [5, 6]> : vector<2x2xi32>
        %flat = vector.shape_cast %v : vector<2x2xi32> to vector<4xi32>
        %r = vector.extract %flat[%a] : i32 from vector<4xi32>
    """
    assert list(map(compiled(body, "index", "i32"), range(4))) == [0, 5, 6, 0]


@pytest.mark.parametrize(
    ("body", "type_", "version", "expected"),
    [
        ("arith.addi %a, %a overflow<nsw, nuw>", "i32", "22", "add nuw nsw i32"),
        ("arith.shli %a, %a overflow<nuw>", "i32", "22", "shl nuw i32"),
        ("arith.divsi %a, %a exact", "i32", "22", "sdiv exact i32"),
        ("arith.mulf %a, %a fastmath<nnan,contract>", "f32", "22", "fmul nnan contract float"),
        ("math.sqrt %a fastmath<fast>", "f32", "22", "call fast float @llvm.sqrt.f32"),
        ("arith.addf %a, %a downward", "f32", "2026-08", '!"round.downward"'),
        ("math.fma %a, %a, %a upward", "f32", "2026-08", "constrained.fma.f32"),
    ],
)
def test_flags_are_kept(body, type_, version, expected):
    assert expected in lowered(function(f"%r = {body} : {type_}", type_, type_), version=version)


@pytest.mark.parametrize(
    ("body", "meaning"),
    [
        ("%r = index.ceildivs %a, %b", lambda a, b: -(-a // b)),
        ("%r = index.mins %a, %b", min),
        ("%n = index.casts %a : index to i8\n%r = index.castu %n : i8 to index", lambda a, _: a % 256),
        ("%c = index.cmp sle(%a, %b)\n%r = index.casts %c : i1 to index", lambda a, b: -(a <= b)),
        ("%r = index.sizeof", lambda *_: 64),
        ("%r = affine.apply affine_map<(d)[s] -> (d mod s + d floordiv 4)>(%a)[%b]", lambda a, b: a % b + a // 4),
        (
            "%r = affine.min affine_map<(d)[s] -> (d ceildiv s, 2, s - d)>(%a)[%b]",
            lambda a, b: min(-(-a // b), 2, b - a),
        ),
        ("%r = affine.max affine_map<(d, e) -> (d * 3, e)>(%a, %b)", lambda a, b: max(a * 3, b)),
    ],
)
def test_index_arithmetic(body, meaning):
    run, pairs = compiled(body, "index index", "index"), list(product(BYTES, [1, 2, 7]))
    assert [run(*pair) for pair in pairs] == [meaning(*pair) for pair in pairs]


def test_a_divisor_in_a_map_must_be_positive():
    text = function("%r = affine.apply affine_map<(d) -> (d mod 0)>(%a)", "index", "index")
    assert problems_of(text) == [(1, "cannot lower 'affine.apply': the right side of 'mod' must be positive, but is 0")]


@pytest.mark.parametrize("name", [*SMALL_FLOATS, "f8E8M0FNU"])
def test_every_small_float_extends_exactly(name):
    layout = FLOAT_FORMATS[name]
    body = f"""
        %n = arith.trunci %a : i32 to i{layout.width}
        %s = arith.bitcast %n : i{layout.width} to {name}
        %r = arith.extf %s : {name} to f64
    """
    run, patterns = compiled(body, "i32", "f64", "2026-08"), range(1 << layout.width)
    assert [repr(run(bits)) for bits in patterns] == [repr(layout.decode(bits)) for bits in patterns]


@pytest.mark.parametrize(("name", "wide"), [*product(SMALL_FLOATS, ["f32"]), ("f8E4M3FN", "f64")])
def test_truncation_rounds_to_nearest_even(name, wide):
    layout = FLOAT_FORMATS[name]
    body = f"""
        %s = arith.truncf %a : {wide} to {name}
        %n = arith.bitcast %s : {name} to i{layout.width}
        %r = arith.extui %n : i{layout.width} to i32
    """
    exact = [number for number in map(layout.decode, range(1 << layout.width - 1)) if math.isfinite(number)]
    ends = [*exact[1:], 2 * exact[-1] - exact[-2]]
    between = [
        low + (high - low) * part for low, high in zip(exact, ends, strict=True) for part in (0, 0.49, 0.5, 0.51)
    ]
    numbers = [sign * number for number in (*between, 1e-40, 1e30, math.inf) for sign in (1, -1)] + [math.nan]
    run = compiled(body, wide, "i32")
    assert [repr(layout.decode(run(n))) for n in numbers] == [repr(layout.decode(layout.encode(n))) for n in numbers]


def test_scaling_uses_the_exponent_of_the_scale():
    body = """
        %small = arith.scaling_truncf %a, %b : f32, f32 to f4E2M1FN
        %twice = arith.addf %small, %small : f4E2M1FN
        %r = arith.scaling_extf %twice, %b : f4E2M1FN, f32 to f32
    """
    assert compiled(body, "f32 f32", "f32")(13, 15) == 24


def test_a_rounding_mode_that_small_floats_lack_is_refused():
    text = function("%r = arith.truncf %a upward : f32 to f8E5M2", "f32", "f8E5M2")
    assert problems_of(text) == [
        (1, "cannot lower 'arith.truncf': mlir-gpu rounds to 'f8E5M2' only with 'to_nearest_even'")
    ]


def test_denormals_are_flushed_to_a_zero_of_their_sign():
    run = compiled('%r = "arith.flush_denormals"(%a) : (f32) -> f32', "f32", "f32", "2026-08")
    assert [repr(run(number)) for number in (1e-40, -1e-40, 1.5, math.nan)] == ["0.0", "-0.0", "1.5", "nan"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("%r = math.expm1 %a : f64", math.expm1(0.75)),
        ("%r = math.log1p %a : f64", math.log1p(0.75)),
        ("%r = math.rsqrt %a : f64", 0.75**-0.5),
        ("%r = math.clampf %a to [%b, %c] : f64", 2),
        ("%r = math.clampf %c to [%a, %b] : f64", 2),
        ("%s, %r = math.sincos %a : f64", math.cos(0.75)),
    ],
)
def test_math_without_a_library(body, expected):
    assert compiled(body, "f64 f64 f64", "f64")(0.75, 2, 3) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "expected"), [("isnan", "00001"), ("isinf", "00010"), ("isfinite", "11100"), ("isnormal", "00100")]
)
def test_classes_of_floats(name, expected):
    run = compiled(f"%c = math.{name} %a : f32\n%r = arith.extui %c : i1 to i32", "f32", "i32")
    assert "".join(str(run(number)) for number in (0, 1e-40, -1, -math.inf, math.nan)) == expected


@pytest.mark.parametrize(
    ("op", "type_", "nvidia", "amd"),
    [
        ("math.sin %a", "f16", ["__nv_sinf"], ["__ocml_sin_f16"]),
        ("math.sin %a", "bf16", ["__nv_sinf"], ["__ocml_sin_f32"]),
        ("math.exp %a fastmath<afn>", "f32", ["__nv_fast_expf"], ["llvm.exp.f32"]),
        ("math.exp %a fastmath<afn>", "f64", ["__nv_exp"], ["__ocml_exp_f64"]),
        ("math.erf %a", "vector<2x1xf32>", ["__nv_erff"] * 2, ["__ocml_erf_f32"] * 2),
        ("arith.maxnumf %a, %a", "f32", ["__nv_fmaxf"], ["llvm.maxnum.f32"]),
        ("math.absi %a", "i32", ["__nv_abs"], ["llvm.abs.i32"]),
        ("math.clampf %a to [%a, %a]", "f32", ["llvm.minimum.f32", "llvm.maximum.f32"], ["llvm.amdgcn.fmed3.f32"]),
    ],
)
def test_device_code_calls_the_vendors_library(op, type_, nvidia, amd):
    text = f"gpu.module @m {{\n{function(f'%r = {op} : {type_}', type_, type_)}\n}}"
    assert [calls(text, chip) for chip in ("sm_90", "gfx942")] == [nvidia, amd]


def test_other_functions_use_the_library_only_where_llvm_has_no_intrinsic():
    text = function("%s = math.sin %a : f32\n%r = math.cbrt %s : f32", "f32", "f32")
    assert calls(text, "sm_90") == ["llvm.sin.f32", "__nv_cbrtf"]


@pytest.mark.parametrize(
    ("chip", "emit", "name"), [("sm_90", "ptx", "__nv_tanhf"), ("gfx942", "amdgcn", "__ocml_tanh_f32")]
)
def test_assembly_calls_the_library_only_for_what_the_chip_lacks(chip, emit, name):
    text = function("%s = math.tanh %a : f32\n%r = math.floor %s : f32", "f32", "f32")
    for placed in (text, f"gpu.module @m {{\n{text}\n}}"):
        assert set(re.findall(r"__(?:nv|ocml)_[a-z]+(?:_f32)?", shown(placed, chip, emit))) == {name}


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("toward_zero", [1, -1, 1, -1, 0, 1.5]),
        ("upward", [1 + 2**-23, -1, 1 + 2**-23, -1, 2**-149, 1.5]),
        ("downward", [1, -1 - 2**-23, 1, -1 - 2**-23, 0, 1.5]),
    ],
)
def test_truncation_for_assembly_rounds_in_its_direction(mode, expected, monkeypatch):
    def for_assembly(*arguments, **keywords):
        return replace(ModuleState(*arguments, **keywords), for_assembly=True)

    monkeypatch.setattr("mlir_gpu_lowering.preview.ModuleState", for_assembly)
    run = compiled(f"%r = arith.truncf %a {mode} : f64 to f32", "f64", "f32")
    near, far = 1 + 2**-30, 1 + 2**-23 - 2**-30
    assert list(map(run, [near, -near, far, -far, 1e-60, 1.5])) == expected


def test_a_rounding_mode_that_assembly_would_lose_is_refused():
    text = function("%r = arith.addf %a, %a upward : f32", "f32", "f32")
    (problem,) = lower(Document(text, "2026-08"), "ptx").problems
    assert "would ignore its rounding mode 'upward'" in problem.message


def test_libdevice_returns_a_sine_and_a_cosine_through_memory():
    text = f"gpu.module @m {{\n{function('%s, %r = math.sincos %a : f32', 'f32', 'f32')}\n}}"
    assert re.search(r"call void @__nv_sincosf\(float %\w+, ptr %\w+, ptr %\w+\)", shown(text, "sm_90"))
