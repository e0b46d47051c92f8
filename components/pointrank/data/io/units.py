"""Units of length, and the conversion of coordinates to metres."""

import math
import re
from typing import Any, NamedTuple, Self

import numpy as np

from pointrank.errors import InputError

METRES_IN = {"m": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048, "us-ft": 1200 / 3937}
_SPELLINGS = {
    "m": r"m|met(er|re)s?",
    "cm": r"cm|centimet(er|re)s?",
    "mm": r"mm|millimet(er|re)s?",
    "ft": r"(international)?(ft|foot|feet)",
    "us-ft": r"us(survey)?(ft|foot|feet)|(ft|foot|feet)us",
    "degrees": r"deg(rees?)?",
}


def unit_named(text: str) -> str | None:
    """The standard name of a unit, however it is spelt."""
    letters = re.sub(r"[\s_.-]", "", text.lower())
    return next((name for name, pattern in _SPELLINGS.items() if re.fullmatch(pattern, letters)), None)


class Units(NamedTuple):
    horizontal: float | None
    """Metres in a unit of x and y; None where they are degrees of longitude and latitude."""
    vertical: float
    basis: str
    """How they are known."""

    @classmethod
    def parse(cls, text: str, basis: str) -> Self:
        """From one unit, or from horizontal/vertical. Heights beside degrees are metres unless stated."""
        names = [unit_named(part) or "" for part in text.split("/")]
        if len(names) > 2 or not all(names) or names[1:] == ["degrees"]:
            raise InputError(
                f"Unknown units '{text}'. Use one of {', '.join(_SPELLINGS)}, or horizontal/vertical, such as m/us-ft."
            )
        return cls(METRES_IN.get(names[0]), METRES_IN.get(names[-1], 1.0), basis)

    def __str__(self) -> str:
        names = dict.fromkeys(_name(factor) for factor in (self.horizontal, self.vertical))
        return f"{'/'.join(names)} ({self.basis})"


ASSUMED_METRES = Units(1.0, 1.0, "assumed")


def _name(factor: float | None) -> str:
    if factor is None:
        return "degrees"
    return next(
        (name for name, known in METRES_IN.items() if math.isclose(factor, known, rel_tol=1e-7)), f"{factor:g} m"
    )


class ToMetres:
    """Converts one file's coordinates. Degrees go to a transverse Mercator projection centred on the first points."""

    def __init__(self, units: Units) -> None:
        self.units = units
        self._projection: Any = None

    def __call__(self, xyz: np.ndarray) -> np.ndarray:
        horizontal, vertical, _ = self.units
        if horizontal is not None:
            return xyz if horizontal == vertical == 1 else xyz * (horizontal, horizontal, vertical)
        valid = (np.abs(xyz[:, 0]) <= 360) & (np.abs(xyz[:, 1]) <= 90)
        if not valid.any():
            if len(xyz) and self._projection is None:
                raise ValueError("it is said to be in degrees, but x and y are not a longitude and a latitude")
            return np.full_like(xyz, np.nan)
        if self._projection is None:
            import pyproj

            longitude, latitude = np.quantile(xyz[valid, :2], 0.5, axis=0, method="lower").round(2)
            self._projection = pyproj.Proj(proj="tmerc", lon_0=longitude, lat_0=latitude, ellps="WGS84")
        return np.column_stack([*self._projection(xyz[:, 0], xyz[:, 1]), xyz[:, 2] * vertical])
