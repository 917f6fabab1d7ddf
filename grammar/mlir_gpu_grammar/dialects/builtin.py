from __future__ import annotations

from ..hooks import rule
from ..problems import Code
from ..syntax.shape import Shape


@rule("builtin.module")
def _attributes_have_a_dialect(op: Shape) -> None:
    for name in op.attributes:
        if "." not in name and op.spec and name not in op.spec.attributes:
            message = f"can only contain attributes with dialect-prefixed names, found: '{name}'"
            raise op.error(message, Code.ATTRIBUTE, name)


@rule("builtin.unrealized_conversion_cast")
def _cast_has_a_result(op: Shape) -> None:
    if not op.result_types:
        raise op.error("expected at least one result for cast operation", Code.RESULT)
