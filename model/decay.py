"""How α, ε and γ fall. Both engines call this."""

_NEGLIGIBLE = 1e-100  # below this a rate does nothing, and would become a slow subnormal float


def decayed(rate: float, factor: float, least: float) -> float:
    """A rate after one decay. It stops at `least`; one that started below that stays put."""
    lower = rate * factor
    if lower > least:
        return lower if lower > _NEGLIGIBLE else least
    return min(rate, least)
