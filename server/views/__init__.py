"""A session, as the plain data that the templates draw, and how they write numbers."""


def number(value: float, digits: int | None = None) -> str:
    """With a true minus, and marked thousands. With no `digits`, a whole number has no point."""
    text = f"{value:,.{2 if digits is None else digits}f}"
    return (text.rstrip("0").removesuffix(".") if digits is None else text).replace("-", "−")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
