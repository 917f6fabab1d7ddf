"""How an op is written: its synopsis, and which of its parts is at a position."""

from .expected import Expected as Expected
from .expected import expected_at as expected_at
from .synopsis import syntax_of as syntax_of
