"""The form of a table of changes, and the changes that are plain renamings."""

from __future__ import annotations

from collections.abc import Callable

from mlir_gpu_grammar.syntax.form import OpForm

from ..draft import Draft

Change = Callable[[Draft, OpForm], None]  # the form is the op before the step
Table = dict[tuple[str, str], dict[str, Change]]  # by source and target version, then by patterns of op names


def renamed_op(name: str) -> Change:
    return lambda draft, _before: setattr(draft, "name", name)


def renamed_attribute(old: str, new: str) -> Change:
    def rename(draft: Draft, _before: OpForm) -> None:
        if old in draft.attributes:
            draft.settled[new] = draft.attributes.pop(old)

    return rename
