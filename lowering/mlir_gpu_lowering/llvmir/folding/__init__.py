"""`mlir-translate` folds an instruction whose operands are all constants. None here means that it does not."""

from .addresses import element_address
from .arithmetic import binary, negation
from .casts import cast
from .conditions import comparison, selection
from .elements import extraction, insertion, lane_extraction, lane_insertion, shuffle

__all__ = [
    "binary",
    "cast",
    "comparison",
    "element_address",
    "extraction",
    "insertion",
    "lane_extraction",
    "lane_insertion",
    "negation",
    "selection",
    "shuffle",
]
