"""Numbers that are read together: as many decimals as their size calls for, and a true minus."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Context, Decimal

from permimp.messages import Language

THOUSANDS: dict[Language, str] = {"en": ",", "zh": ""}
_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_ANY_LENGTH = Context(prec=700, rounding=ROUND_HALF_UP)
_MOST_DECIMALS = 7
_MOST_WHOLE_DIGITS = 10


def settled(value: float) -> Decimal:
    """Spreadsheets keep 15 digits, so what is printed must not hang on the last few."""
    return Decimal(f"{value:.12g}").normalize()


def decimals_for(value: float, digits: int) -> int:
    """The decimals that show `value` with that many significant digits."""
    return digits - 1 - settled(value).adjusted()


def decimals_in(values: Iterable[float]) -> int:
    """The decimals that show all of `values` in full."""
    return max([0, *(-int(settled(value).as_tuple().exponent) for value in values)])


@dataclass(frozen=True)
class Scale:
    """Prints numbers that are read together, all to the same decimal place."""

    decimals: int
    thousands: str = ""
    # Not 0 for numbers too large or too small to write out: they are multiples of 10 ** power.
    power: int = 0

    @classmethod
    def fitting(cls, largest: float, decimals: int, lang: Language) -> "Scale":
        """`decimals` is negative where the last digit that matters is left of the point."""
        power = settled(largest).adjusted()
        if decimals > _MOST_DECIMALS or power >= _MOST_WHOLE_DIGITS:
            return cls(min(max(decimals + power, 2), 4), power=power)
        # Years and other four-digit values read better without a separator.
        return cls(max(decimals, 0), THOUSANDS[lang] if power > 3 else "")

    def off_zero(self, value: float) -> str:
        """With more decimals, if it would otherwise print as zero.

        >>> Scale(3).off_zero(0.0004), Scale(3).off_zero(0.0123)
        ('0.0004', '0.012')
        """
        if abs(value) >= 0.5 * 10.0 ** (self.power - self.decimals):
            return self(value)
        return replace(self, decimals=decimals_for(value, 1) + self.power)(value)

    def __call__(self, value: float) -> str:
        scaled = settled(value).scaleb(-self.power)
        rounded = _ANY_LENGTH.quantize(scaled, Decimal(1).scaleb(-self.decimals))
        text = f"{rounded:z,f}".replace(",", self.thousands).replace("-", "−")
        if self.power:
            return f"{text}×10{str(self.power).translate(_SUPERSCRIPT)}" if rounded else "0"
        return text
