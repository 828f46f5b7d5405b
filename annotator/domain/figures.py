"""Print figures the same way on pages and in the terminal."""


def decimal(value: float | None) -> str:
    return "–" if value is None else f"{round(value, 2) + 0.0:.2f}".replace("-", "−")


def interval(ends: tuple[float, float] | None) -> str:
    return f"{decimal(ends[0])} to {decimal(ends[1])}" if ends else "–"


def percent(share: float | None) -> str:
    if share is None:
        return "–"
    # 100% and 0% are claims that rounding must not make.
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"
