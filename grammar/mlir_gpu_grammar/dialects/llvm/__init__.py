from . import attribute_syntax, call_syntax, directives, symbol_rules, symbol_syntax, type_syntax

__all__ = ["attribute_syntax", "call_syntax", "directives", "symbol_rules", "symbol_syntax", "type_syntax"]
