"""Functions and calls, and the wrappers that let C code call or define a function."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from mlir_gpu_grammar.ir import attributes as a
from mlir_gpu_grammar.ir.llvm_types import POINTER, VOID, LLVMFunctionType, StructType
from mlir_gpu_grammar.ir.types import MemRefType
from mlir_gpu_grammar.syntax.form import OpForm

from ...ir import Block, LoweringError, Op, Region, Value
from .. import functions
from ..converter import Converter, Values, converts
from ..descriptors import stack_slot
from ..types import llvm_type, parameter_types, result_type, signature_of, uses_bare_pointers

_NO_MEMORY = (
    "#llvm.memory_effects<other = none, argMem = none, inaccessibleMem = none, errnoMem = none, "
    "targetMem0 = none, targetMem1 = none>"
)


@converts("func.func")
def _function(converter: Converter, op: Op) -> None:
    if op is not converter.root:
        raise LoweringError("LLVM IR has no functions inside functions")
    attributes = _carried_over(converter, op.form)
    if converter.module.on_device and not signature_of(op.form).variadic:  # MLIR's GPU passes ask it of every function
        attributes["llvm.emit_c_interface"] = a.UNIT
    visibility = {name: value for name, value in op.form.attributes.items() if name == "sym_visibility"}
    function = functions.define_function(converter, op, attributes | visibility)
    if "llvm.emit_c_interface" in attributes and not uses_bare_pointers(op.form):
        if function.form.value("function_type").variadic:
            raise LoweringError("a variadic function cannot have a C interface")
        if (wrapper := _c_name(op.form)) in converter.module.own:
            raise LoweringError(f"its C interface is named @{wrapper}, which the module already has")
        if function.regions[0].blocks:
            _wrap_for_c(converter, op.form, attributes)
        else:
            _forward_to_c(converter, op.form, attributes)
    elif not function.regions[0].blocks and function.form.value("linkage") not in ("external", "extern_weak"):
        raise LoweringError("a function without a body must have 'external' or 'extern_weak' linkage")


def _carried_over(converter: Converter, form: OpForm) -> dict[str, a.Attribute]:
    """Since 2026-08, an attribute of `llvm.func` is written with `llvm.` before its name, and ignored without."""
    written, spec = functions.discardable_attributes(form), converter.catalog.op("llvm.func")
    assert spec
    written.pop("func.varargs", None)
    if written.pop("llvm.readnone", None):
        written["llvm.memory_effects" if converter.catalog.since("2026-08") else "memory_effects"] = (
            converter.attribute(_NO_MEMORY)
        )
    prefixed = spec.attributes if converter.catalog.since("2026-08") else ["linkage"]
    for name in prefixed:
        written.pop(name, None)
        if f"llvm.{name}" in written:
            written[name] = written.pop(f"llvm.{name}")
    functions.check_carried_over(converter, written)
    return written


def _c_name(form: OpForm) -> str:
    return f"_mlir_ciface_{form.value('sym_name')}"


def _c_interface(form: OpForm) -> tuple[LLVMFunctionType, dict[str, a.Attribute | None]]:
    """Memrefs go by pointer, and a result that is a struct is stored through a first parameter."""
    source, result = form.value("function_type"), signature_of(form).result
    indirect = isinstance(result, StructType)
    inputs = [POINTER if isinstance(type_, MemRefType) else llvm_type(type_) for type_ in source.inputs]
    signature = LLVMFunctionType(VOID if indirect else result, (POINTER,) * indirect + tuple(inputs))
    parameters = [*[{}] * indirect, *functions.written_attributes(form, "arg_attrs", len(inputs))]
    results = [] if indirect else functions.written_attributes(form, "res_attrs", len(source.results))
    return signature, {
        "sym_name": a.string_attr(_c_name(form)),
        "function_type": a.TypeAttr(signature),
        "arg_attrs": functions.attribute_list(parameters),
        "res_attrs": functions.attribute_list(results),
    }


def _wrap_for_c(converter: Converter, form: OpForm, attributes: functions.Attributes) -> None:
    (signature, own), inner = _c_interface(form), signature_of(form)
    indirect = signature.result is not inner.result

    def body(parameters: Values) -> Values:
        arguments = []
        for type_, value in zip(form.value("function_type").inputs, parameters[indirect:], strict=True):
            whole = converter.op("llvm.load", value, type=type_) if isinstance(type_, MemRefType) else value
            arguments += functions.expanded(converter, whole)
        results = _call_of(converter, form.value("sym_name"), arguments, inner)
        if indirect:
            converter.create("llvm.store", {"value": results, "addr": parameters[:1]})
        return () if indirect else results

    functions.add_function(converter, {**attributes, **own, "linkage": None}, _body(converter, signature, body))


def _forward_to_c(converter: Converter, form: OpForm, attributes: functions.Attributes) -> None:
    """The declaration that has just been made becomes a private function that calls the one written in C."""
    (signature, own), outer = _c_interface(form), signature_of(form)
    indirect = signature.result is not outer.result

    def body(parameters: Values) -> Values:
        waiting, arguments = list(parameters), [stack_slot(converter, outer.result)] if indirect else []
        for type_ in form.value("function_type").inputs:
            count = len(parameter_types(type_))
            arguments.append(value := functions.assembled(converter, type_, waiting[:count]))
            del waiting[:count]
            if isinstance(type_, MemRefType):
                arguments[-1] = stack_slot(converter, value.type)
                converter.create("llvm.store", {"value": [value], "addr": arguments[-1:]})
        results = _call_of(converter, _c_name(form), arguments, signature)
        return [converter.op("llvm.load", arguments[0], type=outer.result)] if indirect else results

    private = {**converter.produced.pop().form.attributes, "linkage": converter.attribute("#llvm.linkage<private>")}
    functions.add_function(converter, private, _body(converter, outer, body))
    functions.add_function(converter, {**attributes, **own, "linkage": None}, Region([]))


def _body(converter: Converter, signature: LLVMFunctionType, write: Callable[[Values], Values]) -> Region:
    """One block, which returns what `write` gives."""

    def only_block() -> Block:
        entry = converter.start(Block(signature.inputs))
        converter.create("llvm.return", {"arg": write(entry.arguments)})
        return entry

    return converter.convert_region(Region([]), only_block)


def _call_of(converter: Converter, name: str, arguments: Values, signature: LLVMFunctionType) -> Values:
    callee = a.SymbolRefAttr((name,))
    return converter.create("llvm.call", {"callee_operands": arguments}, signature.results, callee=callee).results


@converts("func.return")
def _return(converter: Converter, op: Op) -> None:
    functions.return_values(converter, op.operands)


@converts("func.constant")
def _constant(converter: Converter, op: Op) -> Value:
    reference = op.form.attributes["value"]
    if (target := _callee(op, reference)) and signature_of(target) is not signature_of(target, plain=True):
        raise LoweringError(f"{reference} has a calling convention of its own, which an indirect call cannot follow")
    return converter.op("llvm.mlir.addressof", type=op.results[0].source_type, global_name=reference)


@converts("func.call", "func.call_indirect")
def _call(converter: Converter, op: Op) -> Sequence[Value]:
    reference = op.form.attributes.get("callee")
    target, types = _callee(op, reference), op.form.result_types
    bare = bool(target and uses_bare_pointers(target))
    arguments = [part for value in op.operands for part in functions.expanded(converter, value, bare)]
    result = result_type(types, bare)
    attributes = {
        **functions.discardable_attributes(op.form),
        "callee": reference,
        "no_inline": op.form.attributes.get("no_inline"),
        "var_callee_type": a.TypeAttr(signature_of(target)) if target and signature_of(target).variadic else None,
    }
    inputs = op.form.types("operands" if reference else "callee_operands")
    attributes |= functions.signature_attributes(op.form, inputs, types, bare)
    call = converter.create("llvm.call", {"callee_operands": arguments}, [result] * bool(types), (), **attributes)
    return functions.received(converter, call.results, types, bare)


def _callee(op: Op, reference: a.Attribute | None) -> OpForm | None:
    found, _ = op.origin.find_symbol(reference) if isinstance(reference, a.SymbolRefAttr) else (None, False)
    return found.shape if found and found.shape.sound else None
