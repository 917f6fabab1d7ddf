"""Finds the intrinsics that the back end's LLVM would take for external functions, or would reject."""

from __future__ import annotations

import re
from collections.abc import Callable

from .calls import SYMBOL, Argument, Call
from .process import RejectedError

_WRONG_SIGNATURE = re.compile(r"Intrinsic has incorrect|intrinsic signature|not mangled|Attribute|was not defined with")
_MANGLED_TYPES = re.compile(r"(?:\.(?:(?:nx)?v\d+)?(?:[pif]\d+|bf16|[fd]))+$")
_verdicts: dict[str, bool] = {}


def is_newer(call: Call, parse: Callable[[str], str]) -> bool:
    """Asks LLVM, which also knows the old names that it upgrades."""
    if call.declaration not in _verdicts:
        _verdicts[call.declaration] = _is_newer(call, parse)
    return _verdicts[call.declaration]


def _is_newer(call: Call, parse: Callable[[str], str]) -> bool:
    zeros = tuple(Argument(type_, "!{}" if type_ == "metadata" else "zeroinitializer") for type_, _ in call.arguments)
    try:
        if "; Unknown intrinsic" in parse(call.declaration):
            return True
        printed = parse(
            f"{call.declaration} define void @f() {{ {call._replace(name=None, arguments=zeros)} ret void }}"
        )
    except RejectedError as error:  # a rule about the arguments' values may well be broken
        return bool(_WRONG_SIGNATURE.search(str(error)))
    # An unknown name that extends an overloaded one is silently taken for that one.
    stem = _MANGLED_TYPES.sub("", call.callee)
    declared = re.findall(rf"(?m)^declare .*?({SYMBOL})", printed)
    return any(stem.startswith(_MANGLED_TYPES.sub("", name) + ".") for name in declared)
