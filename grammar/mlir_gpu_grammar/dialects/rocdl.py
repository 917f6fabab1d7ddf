"""The syntax of buffer accesses and cache policies, and where the dialect's attributes may stand."""

from __future__ import annotations

from ..catalog.predicates import isa
from ..hooks import attribute_rule, directive
from ..ir.attributes import Attribute, DialectAttr, IntegerAttr
from ..ir.types import I32, Type, VectorType
from ..problems import Code
from ..syntax.op_parser import OpParser
from ..syntax.op_printer import OpPrinter
from ..syntax.parameters import enum_attribute, enum_of
from ..syntax.shape import Shape

_POLICY_FAMILIES = ("pre_gfx12", "gfx942", "gfx12", "gfx12_atomic")


@directive("rocdl.CachePolicy")
class CachePolicy:
    """The raw bits, or a chip family's names for them, as in `gfx942<sc0|nt>`."""

    @staticmethod
    def parse(parser: OpParser) -> tuple[Attribute]:
        start = parser.position
        if (bits := parser.optional_integer()) is not None:
            lowest = 0 if bits < 0 and parser.environment.since("2026-11") else -(2**31)
            if not lowest <= bits < 2**32:
                raise parser.custom_error("integer value too large", start)
            return (IntegerAttr(I32, bits - 2**32 if bits >= 2**31 else bits),)
        if not (family := parser.optional_keyword(_POLICY_FAMILIES)):
            families = ", ".join(f"'{family}'" for family in _POLICY_FAMILIES)
            raise parser.custom_error(f"expected cache policy family {families}, or a 32-bit integer")
        name = f"#rocdl.{family}_cache_policy"
        parser.expect("<")
        flags = parser.enum(enum_of(name, parser))
        parser.expect(">")
        return (enum_attribute(name, flags, parser),)

    @staticmethod
    def print(printer: OpPrinter, policy: IntegerAttr | DialectAttr | None) -> str:
        if isinstance(policy, DialectAttr):
            family = policy.name.removeprefix("rocdl.").removesuffix("_cache_policy")
            return f"{family}<{policy.stripped.strip(' <>')}>"
        return str(policy.value % 2**32 if policy else 0)


@directive("rocdl.AddressTypes")
class AddressTypes:
    """No text: MLIR 22's custom form implies these four types, though its generic form allows any."""

    @staticmethod
    def parse(parser: OpParser) -> tuple[Type, ...]:
        return VectorType((4,), I32), I32, I32, I32

    @staticmethod
    def print(printer: OpPrinter, *types: Type) -> str:
        return ""


@attribute_rule("rocdl")
def _placement(op: Shape, name: str) -> None:
    if name == "rocdl.kernel" and op.name != "llvm.func":
        raise op.plain_error(f"'\"{name}\"' attribute attached to unexpected op", Code.ATTRIBUTE, name)
    if name in ("rocdl.xnack", "rocdl.sramecc") and op.since("2026-11"):
        if op.name not in ("builtin.module", "gpu.module"):
            raise op.plain_error(f'"{name}" is only supported on modules', Code.ATTRIBUTE, name)
        if not isa(op.attributes[name], "#bool"):
            raise op.plain_error(f'"{name}" must be a boolean', Code.ATTRIBUTE, name)
