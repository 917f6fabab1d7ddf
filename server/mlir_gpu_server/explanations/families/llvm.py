"""LLVM's intrinsics that come in series: math functions, reductions, and their predicated and constrained forms."""

from __future__ import annotations

from re import Match

from .. import Explanation, family

_PREFIX = r"llvm\.intr\."
_SIGNEDNESS = {"s": "signed", "u": "unsigned"}
_INTEGER_RESULTS = {"add": "sum", "sub": "difference", "mul": "product", "shl": "left shift"}

_LIBRARY = "GPUs mostly get this from a vendor's library, so prefer the `math` dialect, whose lowering calls that."
_NEGATIVE = "Zero gives -inf, and a negative input gives NaN."
_UNFIT = "If it does not fit, the result is unspecified."

# What each computes, and what to know about it.
_FUNCTIONS = {
    "sin": ("the sine of an angle in radians", "A GPU's own instruction for it is only approximate."),
    "cos": ("the cosine of an angle in radians", "A GPU's own instruction for it is only approximate."),
    "tan": ("the tangent of an angle in radians", _LIBRARY),
    "asin": ("the arcsine, in radians", f"Inputs outside -1 to 1 give NaN. {_LIBRARY}"),
    "acos": ("the arccosine, in radians", f"Inputs outside -1 to 1 give NaN. {_LIBRARY}"),
    "atan": ("the arctangent, in radians", _LIBRARY),
    "atan2": ("the angle of a point in radians, given y and then x", _LIBRARY),
    "sinh": ("the hyperbolic sine", _LIBRARY),
    "cosh": ("the hyperbolic cosine", _LIBRARY),
    "tanh": ("the hyperbolic tangent", _LIBRARY),
    "exp": ("e to the power of a float", "An `f32` overflows to infinity above about 88.7."),
    "exp2": ("2 to the power of a float", "This is the base that GPU hardware works in."),
    "exp10": ("10 to the power of a float", "An `f32` overflows to infinity above about 38.5."),
    "log": ("the natural logarithm", _NEGATIVE),
    "log2": ("the logarithm to base 2", _NEGATIVE),
    "log10": ("the logarithm to base 10", _NEGATIVE),
    "sqrt": ("the square root", "An input below zero gives NaN, and `afn` permits an approximation."),
    "pow": ("one float to the power of another", "A negative base with a fractional exponent gives NaN."),
    "powi": ("a float to a signed integer power", "The order of the multiplications, and so the rounding, is open."),
    "ldexp": ("a float times 2 to an integer power", "It is exact unless it overflows or underflows."),
    "fabs": ("the magnitude of a float", "Only the sign bit is cleared, also in a NaN."),
    "copysign": ("a float with the first operand's magnitude and the second's sign", "The sign of -0 counts too."),
    "ceil": ("a float rounded up to a whole number", "The result is still a float."),
    "floor": ("a float rounded down to a whole number", "The result is still a float."),
    "trunc": ("a float rounded toward zero to a whole number", "The type stays; `llvm.fptrunc` is what narrows it."),
    "round": ("the nearest whole float, with ties away from zero", "On GPUs `llvm.intr.roundeven` is cheaper."),
    "roundeven": ("the nearest whole float, with ties to even", "Thus 2.5 gives 2.0, and 3.5 gives 4.0."),
    "rint": ("a whole float in the current rounding mode, as C's `rint` does", "By default, ties go to even."),
    "nearbyint": (
        "a whole float in the current rounding mode, never signalling inexact",
        "By default, ties go to even.",
    ),
    "lrint": ("an integer from a float in the current rounding mode, as C's `lrint` does", _UNFIT),
    "llrint": ("an integer from a float in the current rounding mode, as C's `llrint` does", _UNFIT),
    "lround": ("the nearest integer with ties away from zero, as C's `lround` does", _UNFIT),
    "llround": ("the nearest integer with ties away from zero, as C's `llround` does", _UNFIT),
    "maxnum": ("the larger of two floats, skipping a quiet NaN", "It corresponds to C's `fmax`."),
    "minnum": ("the smaller of two floats, skipping a quiet NaN", "It corresponds to C's `fmin`."),
    "maximum": ("the larger of two floats, or NaN if either is NaN", "+0 counts as above -0."),
    "minimum": ("the smaller of two floats, or NaN if either is NaN", "-0 counts as below +0."),
    "maximumnum": ("the larger of two floats, skipping even a signalling NaN", "+0 counts as above -0."),
    "minimumnum": ("the smaller of two floats, skipping even a signalling NaN", "-0 counts as below +0."),
    "smax": ("the larger of two signed integers", "A value with its top bit set counts as negative."),
    "smin": ("the smaller of two signed integers", "A value with its top bit set counts as negative."),
    "umax": ("the larger of two unsigned integers", "The bits of -1 count as the largest value."),
    "umin": ("the smaller of two unsigned integers", "The bits of -1 count as the largest value."),
}

# Operations whose plain form is explained in `data/`.
_INSTRUCTIONS = {
    "add": "the sum of two integers",
    "sub": "the difference of two integers",
    "mul": "the product of two integers",
    "sdiv": "the quotient of two signed integers",
    "udiv": "the quotient of two unsigned integers",
    "srem": "the remainder of a signed division",
    "urem": "the remainder of an unsigned division",
    "and": "the bitwise AND of two integers",
    "or": "the bitwise OR of two integers",
    "xor": "the bitwise XOR of two integers",
    "shl": "a left shift",
    "lshr": "a right shift that fills with zeros",
    "ashr": "a right shift that keeps the sign",
    "fadd": "the sum of two floats",
    "fsub": "the difference of two floats",
    "fmul": "the product of two floats",
    "fdiv": "the quotient of two floats",
    "frem": "the remainder of two floats",
    "fneg": "the negation of a float",
    "fma": "`a * b + c` with a single rounding",
    "fmuladd": "`a * b + c`, fused or not as the target prefers",
    "fcmp": "a comparison of two floats that signals only on a signalling NaN",
    "fcmps": "a comparison of two floats that signals on any NaN",
    "fpext": "a float's conversion to a wider float type",
    "fptrunc": "a float's conversion to a narrower float type",
    "fptosi": "a float's conversion to a signed integer",
    "fptoui": "a float's conversion to an unsigned integer",
    "sitofp": "a signed integer's conversion to a float",
    "uitofp": "an unsigned integer's conversion to a float",
    "sext": "an integer widened with its sign",
    "zext": "an integer widened with zeros",
    "inttoptr": "an integer's conversion to a pointer",
    "ptrtoint": "a pointer's conversion to an integer",
}
_CONSTRAINED = {name: computed for name, (computed, _) in _FUNCTIONS.items()} | _INSTRUCTIONS
_PREDICATED = _CONSTRAINED | {"trunc": "an integer cut down to its low bits"}

_IN_ORDER = " It goes through the elements in order, unless `reassoc` permits a tree."
_REDUCTIONS = {
    "add": "their integer sum, which wraps around.",
    "mul": "their integer product, which wraps around.",
    "and": "their bitwise AND.",
    "or": "their bitwise OR.",
    "xor": "their bitwise XOR.",
    "smax": "the largest, as signed integers.",
    "smin": "the smallest, as signed integers.",
    "umax": "the largest, as unsigned integers.",
    "umin": "the smallest, as unsigned integers.",
    "fadd": f"their floating-point sum.{_IN_ORDER}",
    "fmul": f"their floating-point product.{_IN_ORDER}",
    "fmax": "the largest float, skipping quiet NaNs.",
    "fmin": "the smallest float, skipping quiet NaNs.",
    "fmaximum": "the largest float, or NaN if any is NaN.",
    "fminimum": "the smallest float, or NaN if any is NaN.",
    "fmaximumnum": "the largest float, skipping even signalling NaNs.",
    "fminimumnum": "the smallest float, skipping even signalling NaNs.",
}
_START = "The scalar that the elements are combined into."
_MASK = "Which elements take part."


@family(rf"{_PREFIX}({'|'.join(_FUNCTIONS)})")
def _function(name: Match[str]) -> Explanation:
    computed, caveat = _FUNCTIONS[name[1]]
    return Explanation(f"Gives {computed}. {caveat}")


@family(rf"{_PREFIX}experimental\.constrained\.({'|'.join(_CONSTRAINED)})")
def _constrained(name: Match[str]) -> Explanation:
    return Explanation(
        f"Gives {_CONSTRAINED[name[1]]}, under strict floating-point rules. The optimizer may assume only what the "
        "attributes say of rounding and exceptions, so it folds and moves less than with the plain op."
    )


@family(rf"{_PREFIX}vp\.({'|'.join(_PREDICATED)})")
def _predicated(name: Match[str]) -> Explanation:
    return Explanation(
        f"Gives {_PREDICATED[name[1]]}, for each enabled element of a vector. An element is enabled if its mask bit "
        "is set and its position is below `evl`. The others are not computed, and come out as poison.",
        parts={"mask": _MASK},
    )


@family(rf"{_PREFIX}vector\.reduce\.({'|'.join(_REDUCTIONS)})")
def _reduction(name: Match[str]) -> Explanation:
    return Explanation(
        f"Reduces a vector's elements to {_REDUCTIONS[name[1]]} This happens within one thread, not across lanes.",
        parts={"start_value": _START},
    )


@family(rf"{_PREFIX}vp\.reduce\.({'|'.join(_REDUCTIONS)})")
def _predicated_reduction(name: Match[str]) -> Explanation:
    return Explanation(
        f"Reduces a start value and a vector's enabled elements to {_REDUCTIONS[name[1]]} An element is enabled if "
        "its mask bit is set and its position is below `evl`; with none, the start value comes back.",
        parts={"satrt_value": _START, "mask": _MASK},  # MLIR's own spelling
    )


@family(rf"{_PREFIX}([su])(add|sub|shl)\.sat")
def _saturating(name: Match[str]) -> Explanation:
    shift = " A count of the bit width or more gives poison." if name[2] == "shl" else ""
    return Explanation(
        f"Gives the {_INTEGER_RESULTS[name[2]]} of {_SIGNEDNESS[name[1]]} integers, stopping at the type's limits "
        f"instead of wrapping around.{shift}"
    )


@family(rf"{_PREFIX}([su])(add|sub|mul)\.with\.overflow")
def _checked(name: Match[str]) -> Explanation:
    return Explanation(
        f"Gives the {_INTEGER_RESULTS[name[2]]} of two {_SIGNEDNESS[name[1]]} integers, and tells whether it "
        "overflowed. The result is a struct of the wrapped value and an `i1`."
    )


@family(rf"{_PREFIX}([su])mulh")
def _high_product(name: Match[str]) -> Explanation:
    return Explanation(
        f"Gives the high half of the double-width product of two {_SIGNEDNESS[name[1]]} integers. "
        "`llvm.mul` gives the low half."
    )


@family(rf"{_PREFIX}([su])cmp")
def _three_way_comparison(name: Match[str]) -> Explanation:
    return Explanation(
        f"Compares two {_SIGNEDNESS[name[1]]} integers, giving -1, 0 or 1 as the first is less, equal or greater. "
        "The result type needs at least 2 bits."
    )
