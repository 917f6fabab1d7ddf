"""Bit patterns of MLIR's floating-point types."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Literal, NamedTuple


class FloatFormat(NamedTuple):
    exponent_bits: int
    mantissa_bits: int
    bias: int
    # Where the non-finite values live: as in IEEE 754, one NaN with all bits set, NaN in place of -0, or nowhere.
    special: Literal["ieee", "all-ones", "negative-zero", "none"] = "ieee"
    signed: bool = True
    explicit_one: bool = False  # x87 stores the leading bit

    @property
    def width(self) -> int:
        return self.signed + self.exponent_bits + self.explicit_one + self.mantissa_bits

    def decode(self, bits: int) -> float:
        fraction = bits & ((1 << self.mantissa_bits) - 1)
        exponent = (bits >> (self.mantissa_bits + self.explicit_one)) & self._top_exponent
        sign = -1.0 if bits & self._sign_bit else 1.0
        if self.special == "ieee" and exponent == self._top_exponent:
            return math.copysign(math.nan if fraction else math.inf, sign)
        if self.special == "all-ones" and bits & ~self._sign_bit == self._nan:
            return math.nan
        if self.special == "negative-zero" and bits == self._nan:
            return math.nan
        if exponent or not self.mantissa_bits:
            fraction |= 1 << self.mantissa_bits
        else:
            exponent = 1
        try:
            return sign * math.ldexp(fraction / (1 << self.mantissa_bits), exponent - self.bias)
        except OverflowError:
            return sign * math.inf

    def encode(self, value: float | Fraction) -> int:
        """The nearest value of this format, with ties to even."""
        if isinstance(value, float) and math.isnan(value):
            return self._nan
        sign = self._sign_bit if value < 0 or (value == 0 and math.copysign(1, value) < 0) else 0
        size = -value if value < 0 else value
        magnitude = self._largest + 1 if size == math.inf else self._round(*size.as_integer_ratio())
        if magnitude > self._largest:
            if self.special in ("all-ones", "negative-zero"):
                return self._nan
            magnitude = self._largest + (self.special == "ieee")
        if not magnitude and self.special == "negative-zero":
            return 0
        return sign | self._stored(magnitude)

    def _round(self, numerator: int, denominator: int) -> int:
        """Exponent and mantissa as one number, so that rounding up carries into the exponent."""
        if not numerator:
            return 0
        power = numerator.bit_length() - denominator.bit_length()
        power -= denominator << max(0, power) > numerator << max(0, -power)
        power = max(power, bool(self.mantissa_bits) - self.bias)
        shift = power - self.mantissa_bits
        steps, rest = divmod(numerator << max(0, -shift), step := denominator << max(0, shift))
        steps += 2 * rest + steps % 2 > step
        return max(0, ((power + self.bias - 1) << self.mantissa_bits) + steps)

    def _stored(self, magnitude: int) -> int:
        exponent, fraction = divmod(magnitude, 1 << self.mantissa_bits)
        if not self.explicit_one:
            return magnitude
        return (exponent << 1 | bool(exponent)) << self.mantissa_bits | fraction

    @property
    def _top_exponent(self) -> int:
        return (1 << self.exponent_bits) - 1

    @property
    def _sign_bit(self) -> int:
        return self.signed << (self.width - 1)

    @property
    def _largest(self) -> int:
        reserved = {"ieee": 1 << self.mantissa_bits, "all-ones": 1}.get(self.special, 0)
        return (1 << (self.exponent_bits + self.mantissa_bits)) - 1 - reserved

    @property
    def _nan(self) -> int:
        if self.special == "ieee":
            return self._stored((self._largest + 1) | 1 << (self.mantissa_bits - 1))
        return self._sign_bit if self.special == "negative-zero" else self._largest + (self.special == "all-ones")


FLOAT_FORMATS = {
    "f16": FloatFormat(5, 10, 15),
    "bf16": FloatFormat(8, 7, 127),
    "tf32": FloatFormat(8, 10, 127),
    "f32": FloatFormat(8, 23, 127),
    "f64": FloatFormat(11, 52, 1023),
    "f80": FloatFormat(15, 63, 16383, explicit_one=True),
    "f128": FloatFormat(15, 112, 16383),
    "f8E5M2": FloatFormat(5, 2, 15),
    "f8E4M3": FloatFormat(4, 3, 7),
    "f8E3M4": FloatFormat(3, 4, 3),
    "f8E4M3FN": FloatFormat(4, 3, 7, "all-ones"),
    "f8E5M2FNUZ": FloatFormat(5, 2, 16, "negative-zero"),
    "f8E4M3FNUZ": FloatFormat(4, 3, 8, "negative-zero"),
    "f8E4M3B11FNUZ": FloatFormat(4, 3, 11, "negative-zero"),
    "f8E8M0FNU": FloatFormat(8, 0, 127, "all-ones", signed=False),
    "f8E5M3FNU": FloatFormat(5, 3, 15, "all-ones", signed=False),
    "f6E2M3FN": FloatFormat(2, 3, 1, "none"),
    "f6E3M2FN": FloatFormat(3, 2, 3, "none"),
    "f4E2M1FN": FloatFormat(2, 1, 1, "none"),
}
