"""What ends in exit status 2."""

from __future__ import annotations

import re
import sys

CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]")  # characters that a terminal would act on


class UsageError(Exception):
    pass


def complain(error: UsageError) -> None:
    print(CONTROL.sub("?", f"mlir-gpu: error: {error}"), file=sys.stderr)
