"""Rules for the `nvvm.*` attributes on kernels and their arguments."""

from __future__ import annotations

from ...catalog.predicates import isa
from ...hooks import attribute_rule, parameter_rule
from ...ir.attributes import UNIT, Attribute
from ...problems import Code
from ...syntax.shape import Shape

_SIZES = ("nvvm.maxntid", "nvvm.reqntid", "nvvm.cluster_dim")
_COUNTS = ("nvvm.minctasm", "nvvm.maxnreg", "nvvm.cluster_max_blocks")


@attribute_rule("nvvm")
def _launch_attribute(op: Shape, name: str) -> None:
    value, quoted = op.attributes[name], f"'\"{name}\"'"
    if name == "nvvm.kernel" and op.spec and op.name != "llvm.func":
        message = f"'{name}' attribute attached to unexpected op"
    elif name in _SIZES and not (isa(value, "#i32 array") and 1 <= len(op.value(name)) <= 3):
        message = f"{quoted} attribute must be integer array with maximum 3 index"
    elif name in _COUNTS and not isa(value, "#integer"):
        message = f"{quoted} attribute must be integer constant"
    elif name == "nvvm.blocksareclusters" and not (op.has("nvvm.reqntid") and op.has("nvvm.cluster_dim")):
        message = f"{quoted} attribute must be used along with 'nvvm.reqntid' and 'nvvm.cluster_dim'"
    else:
        return
    raise op.plain_error(message, Code.ATTRIBUTE, name)


@parameter_rule("nvvm")
def _grid_constant(op: Shape, noun: str, position: int, name: str, value: Attribute) -> None:
    if (noun, name) != ("argument", "nvvm.grid_constant"):
        return
    if not op.has("nvvm.kernel"):
        complaint = "attribute must be present only on kernel arguments"
    elif value is not UNIT and not value.foreign:
        complaint = "must be a unit attribute"
    elif "llvm.byval" not in dict(op.value("arg_attrs")[position].entries):
        complaint = "attribute requires the argument to also have attribute 'llvm.byval'"
    else:
        return
    raise op.plain_error(f"'\"{name}\"' {complaint}", Code.ATTRIBUTE)
