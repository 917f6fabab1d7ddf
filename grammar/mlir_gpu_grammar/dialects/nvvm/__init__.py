from . import fences, stores

__all__ = ["fences", "stores"]
