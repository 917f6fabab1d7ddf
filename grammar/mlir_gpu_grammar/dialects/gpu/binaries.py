"""`gpu.binary`, and the attributes that describe its compiled objects."""

from __future__ import annotations

from ...catalog.predicates import isa
from ...hooks import directive, value_rule
from ...ir.attributes import Attribute, DialectAttr, IntegerAttr, StringAttr
from ...syntax.cursor import Cursor
from ...syntax.op_parser import OpParser
from ...syntax.op_printer import OpPrinter
from ...syntax.parameters import syntax_of

_DEFAULT_HANDLER = "#gpu.select_object"
_DEFAULT_FORMAT = "fatbin"


@directive("gpu.OffloadingHandler")
class _OffloadingHandler:
    @staticmethod
    def parse(parser: OpParser) -> tuple[Attribute]:
        if not parser.accept("<"):
            spec = parser.environment.value(_DEFAULT_HANDLER)
            assert spec
            return (syntax_of(spec, parser).build({}),)
        handler = parser.attribute()
        parser.expect(">")
        return (handler,)

    @staticmethod
    def print(_printer: OpPrinter, handler: Attribute | None) -> str:
        return f"<{handler}>" if handler and handler.text != _DEFAULT_HANDLER else ""


@directive("gpu.Object")
class _Object:
    @staticmethod
    def parse(cursor: Cursor) -> tuple[str, Attribute]:
        start = cursor.position
        if format_ := cursor.optional_keyword():
            if format_ not in cursor.environment.enum("gpu.CompilationTarget").cases:
                raise cursor.error("expected keyword for GPU object format", start)
            cursor.expect("=")
        start = cursor.position
        if not isinstance(contents := cursor.attribute(), StringAttr):
            raise cursor.error("invalid kind of attribute specified", start)
        return format_ or _DEFAULT_FORMAT, contents

    @staticmethod
    def print(_printer: None, format_: str, contents: Attribute) -> str:
        return contents.text if format_ == _DEFAULT_FORMAT else f"{format_} = {contents}"


@value_rule("#gpu.object")
def _object_has_a_target(object_: DialectAttr, cursor: Cursor) -> None:
    if not isa(object_["target"], "#target"):
        raise cursor.error("the target attribute must implement or promise the `gpu::TargetAttrInterface`")


@value_rule("#gpu.select_object")
def _selects_by_index_or_target(handler: DialectAttr, cursor: Cursor) -> None:
    target = handler["target"]
    if isinstance(target, IntegerAttr):
        if target.value < 0:
            raise cursor.error("the object index must be positive")
    elif target and not isa(target, "#target"):
        raise cursor.error("the target attribute must be a GPU Target attribute")


@value_rule("#gpu.kernel_metadata")
def _kernel_metadata(kernel: DialectAttr, cursor: Cursor) -> None:
    if not kernel["name"].value:
        raise cursor.error("the kernel name can't be empty")
    if kernel["arg_attrs"] and not all(isa(each, "#dictionary") for each in kernel["arg_attrs"].value):
        raise cursor.error("all attributes in the array must be a dictionary attribute")


@value_rule("#gpu.kernel_table")
def _kernels_have_distinct_names(table: DialectAttr, cursor: Cursor) -> None:
    if len({kernel["name"] for kernel in table.value}) != len(table.value):
        raise cursor.error("expected all kernels to be uniquely named")
