"""Where a dialect's hand-written code meets the engine. The modules in `dialects/` register here on first use."""

from __future__ import annotations

import importlib
import importlib.util
import pkgutil
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, Generic, TypeVar

if TYPE_CHECKING:
    from .document.tree import Operation
    from .ir.attributes import Attribute
    from .ir.types import Type
    from .syntax.cursor import Cursor
    from .syntax.form import OpForm
    from .syntax.op_parser import OpParser
    from .syntax.op_printer import OpPrinter
    from .syntax.shape import Shape

H = TypeVar("H")
_DIALECTS = f"{__package__}.dialects"

# A format's `custom<Name>(...)`: a class with two static methods. `parse` takes the parser and the `ref` arguments, and
# returns the others, or None to skip an optional group. `print` takes the printer and every argument.
Directive = type[Any]


class Registry(Generic[H]):
    """Used as a decorator, with the names that the hook serves. Each name starts with its dialect."""

    def __init__(self) -> None:
        self._hooks: dict[str, list[H]] = defaultdict(list)

    def __call__(self, *names: str) -> Callable[[H], H]:
        def register(hook: H) -> H:
            for name in names:
                self._hooks[name].append(hook)
            return hook

        return register

    def all(self, name: str) -> Sequence[H]:
        load_dialect(_DIALECTS, name.lstrip("!#").partition(".")[0])
        return self._hooks.get(name, ())

    def get(self, name: str) -> H | None:
        return next(iter(self.all(name)), None)


@cache
def load_dialect(package: str, dialect: str) -> None:
    """Imports the dialect's module or package in `package`, if it has one."""
    if dialect.isidentifier() and importlib.util.find_spec(name := f"{package}.{dialect}"):
        import_all(name)


def import_all(name: str) -> None:
    """A module, or a package with every module in it, for what they register."""
    for found in pkgutil.iter_modules(getattr(importlib.import_module(name), "__path__", ())):
        import_all(f"{name}.{found.name}")


# Syntax
directive = Registry[Directive]()  # named "dialect.Name"
op_parser = Registry[Callable[["OpParser"], None]]()
op_printer = Registry[Callable[["OpPrinter"], str | None]]()  # None where only the generic form can say it
value_parser = Registry[Callable[["Cursor"], "Type | Attribute"]]()  # for "!name" or "#name", after its mnemonic
result_types = Registry[Callable[["OpForm"], "Sequence[Type]"]]()  # for results that the custom form leaves out

# Rules, each of which raises InvalidError
value_rule = Registry[Callable[[Any, "Cursor"], None]]()  # on a parsed "!name" or "#name"
rule = Registry[Callable[["Shape"], None]]()  # on an op alone; run once for all ops of the same shape
context_rule = Registry[Callable[["Operation"], None]]()  # on an op with its parent, regions, symbols and operands
attribute_rule = Registry[Callable[["Shape", str], None]]()  # by dialect, on its attributes on any op
# By dialect, on its attributes on a function's "argument" or "result", given with its position, name and value.
parameter_rule = Registry[Callable[["Shape", str, int, str, "Attribute"], None]]()
