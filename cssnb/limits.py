"""What an argument may be: its size, its range or its options."""

from collections.abc import Collection
from numbers import Integral, Real

import numpy as np

LIMITS = {
    "actors": 5_000,
    "actors for a joint model": 1_000,
    "informants": 100_000,
    "reports": 50_000_000,
    "stored draws": 250_000_000,  # chains × draws × parameters
}


def check_size(what: str, size: int | np.integer, limit: int | None = None) -> None:
    """Refuse a ``size`` above the limit for ``what``, before it is allocated."""
    limit = LIMITS[what] if limit is None else limit
    if size > limit:
        raise ValueError(f"Too many {what}: {size:,}. The limit is {limit:,}.")


def check_count(name: str, value: object, least: int = 1) -> None:
    """Refuse anything but a whole number of at least ``least``."""
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise ValueError(f"`{name}` must be a whole number of at least {least}, not {value!r}.")


def check_range(name: str, value: object, low: float, high: float) -> float:
    """``value`` as a float, if it is a number from ``low`` to ``high``."""
    if not isinstance(value, Real) or not low <= float(value) <= high * (1 + 1e-12):
        raise ValueError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}.")
    return float(value)


def check_option(name: str, value: object, options: Collection[object]) -> None:
    """Refuse a ``value`` that is not among ``options``."""
    if value not in list(options):
        raise ValueError(f"Unknown {name} {value!r}. Choose from {list(options)}.")
