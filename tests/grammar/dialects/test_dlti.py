import pytest

from mlir_gpu_grammar.catalog import catalog
from mlir_gpu_grammar.dialects.dlti.entries import entries_of
from mlir_gpu_grammar.ir.attributes import IntegerAttr, string_attr
from mlir_gpu_grammar.ir.types import I32, INDEX
from mlir_gpu_grammar.syntax.cursor import Cursor
from mlir_gpu_grammar.syntax.environment import Environment
from snippets import errors_in

POINTERS = "!llvm.ptr = dense<64> : vector<4xi64>"


def module(attribute, body=""):
    return f"module attributes {{{attribute}}} {{\n{body}\n}}"


def layout(entries, body=""):
    return module(f"dlti.dl_spec = #dlti.dl_spec<{entries}>", body)


VALID = [
    layout(""),
    layout(f'{POINTERS}, i64 = dense<[32, 64]> : vector<2xi64>, "dlti.endianness" = "big", "my.key" = unit'),
    layout('#dlti.dl_entry<index, 32>, "dlti.legal_int_widths" = array<i32: 16, 32>'),
    layout('!my.type = 1, "my.key" = #my.value<1>'),
    layout("!llvm.struct<()> = dense<32> : vector<1xi64>"),
    layout(POINTERS, layout("!llvm.ptr = dense<[64, 32, 32]> : vector<3xi64>")),
    module('dlti.target_system_spec = #dlti.target_system_spec<"GPU" = #dlti.target_device_spec<"lanes" = 32>>'),
    module('dlti.map = #dlti.map<i32 = #dlti.map<"a" = 1>>'),
]

INVALID = [
    (module("dlti.other"), "attribute 'dlti.other' not supported by dialect"),
    (module("dlti.dl_spec = #dlti.map<>"), "'dlti.dl_spec' is expected to be a #dlti.dl_spec attribute"),
    (module("a.b = #dlti.dl_entry<1, 1>"), "expected a type or a quoted string"),
    (module("a.b = #dlti.target_device_spec<>"), "no DLTI entries provided"),
    (module("a.b = #dlti.target_device_spec<#dlti.dl_entry<i1, 1>>"), "type as DLTI key is not allowed"),
    (module('a.b = #dlti.target_system_spec<"a" = 1>'), 'value associated with key "a" is not a DLTI device spec'),
    (layout("1"), "invalid kind of attribute specified"),
    (layout('"" = 1'), "empty string as DLTI key is not allowed"),
    (layout("index = 1, index = 2"), "repeated DLTI key: index"),
    (layout('"dlti.speed" = 1'), "unknown data layout entry name: dlti.speed"),
    (layout('"dlti.endianness" = "middle"'), "is expected to be either 'big' or 'little'"),
    (layout('index = "wide"'), "expected integer attribute in the data layout entry for 'index'"),
    (layout("f32 = 32"), "expected a dense i64 elements attribute in the data layout entry"),
    (layout("i8 = dense<8> : vector<3xi64>"), "expected 1 or 2 elements"),
    (layout("i8 = dense<[16, 8]> : vector<2xi64>"), "greater than or equal to the abi alignment"),
    (layout("tensor<f32> = 1"), "unexpected data layout for a built-in type"),
    (layout("!gpu.async.token = 1"), "data layout specified for a type that does not support it"),
    (layout("!llvm.ptr = dense<64> : vector<2xi64>"), "with 3 or 4 elements"),
    (layout("!llvm.ptr = dense<64> : vector<3xi32>"), "expected i64 parameters for '!llvm.ptr'"),
    (layout("!llvm.struct<(i8)> = dense<8> : vector<1xi64>"), "unexpected layout attribute for struct"),
    (layout('"my.key" = 1', layout('"my.key" = 2')), "does not combine with layouts of enclosing ops"),
    (layout(POINTERS, layout(POINTERS.replace("<64>", "<32>"))), "does not combine with layouts of enclosing ops"),
]


@pytest.mark.parametrize("text", VALID)
def test_valid(text):
    assert errors_in(text) == []


@pytest.mark.parametrize(("text", "message"), INVALID, ids=[message for _, message in INVALID])
def test_invalid(text, message):
    (found,) = errors_in(text)
    assert message in found


def test_both_spellings_of_an_entry_give_values_and_print_alike():
    text = '#dlti.dl_spec<#dlti.dl_entry<index, 32 : i32>, "dlti.endianness" = "little">'
    spec = Cursor(text, Environment(catalog("22"))).attribute()
    assert entries_of(spec) == {INDEX: IntegerAttr(I32, 32), "dlti.endianness": string_attr("little")}
    assert spec.text == '#dlti.dl_spec<index = 32 : i32, "dlti.endianness" = "little">'
