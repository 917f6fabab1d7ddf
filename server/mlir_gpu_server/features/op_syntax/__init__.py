"""How an op is written: its synopsis, and which of its parts is at a position."""

from .synopsis import syntax_of as syntax_of
