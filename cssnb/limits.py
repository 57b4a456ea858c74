"""Size limits, checked before anything large is allocated."""

import numpy as np

LIMITS = {
    "actors": 5_000,
    "actors for a joint model": 1_000,
    "informants": 100_000,
    "reports": 50_000_000,
    "stored draws": 250_000_000,  # chains × draws × parameters
}


def check_size(what: str, size: int | np.integer, limit: int | None = None) -> None:
    """Refuse a ``size`` above the limit for ``what``."""
    limit = LIMITS[what] if limit is None else limit
    if size > limit:
        raise ValueError(f"Too many {what}: {size:,}. The limit is {limit:,}.")
