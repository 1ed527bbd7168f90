"""How often a job runs."""

import re

from sourcette.core.errors import SourcetteError

HOUR, DAY, WEEK = 60, 24 * 60, 7 * 24 * 60
_UNITS = {"w": WEEK, "d": DAY, "h": HOUR, "m": 1}
_PART = re.compile(r"([0-9]{1,6})\s*(min(?:ute)?s?|m|h(?:ou)?rs?|h|days?|d|weeks?|w)\s*")
"""A count and its unit, such as `15m` or `2 hours`. The unit's first letter tells which it is."""
_WORDS = {"hourly": "1h", "daily": "1d", "weekly": "1w"}

# cron's steps start again with each hour and day, so only divisors are evenly spaced.
_CRON = {
    1: "* * * * *",
    **{step: f"*/{step} * * * *" for step in range(2, 60) if 60 % step == 0},
    HOUR: "0 * * * *",
    **{step * HOUR: f"0 */{step} * * *" for step in range(2, 24) if 24 % step == 0},
    DAY: "0 0 * * *",
    WEEK: "0 0 * * 0",
}


def parse_interval(text: str) -> int:
    """Return the minutes in `15m`, `2 hours`, `1h30m` or `daily`."""
    spelled = text.strip().lower()
    spelled = _WORDS.get(spelled, spelled)
    minutes = sum(int(count) * _UNITS[unit[0]] for count, unit in _PART.findall(spelled))
    not_understood = _PART.sub("", spelled)
    if not minutes or not_understood:
        raise SourcetteError(
            f"{text!r} is not an interval of a minute or more; write it like 15m, 2h, 1d or 1w"
        )
    return minutes


def interval_text(minutes: int) -> str:
    """Return an interval in the largest unit that divides it."""
    return next(f"{minutes // size}{unit}" for unit, size in _UNITS.items() if minutes % size == 0)


def cron_times(minutes: int) -> str:
    """Return cron's five fields for this interval."""
    if minutes in _CRON:
        return _CRON[minutes]
    shorter = max(step for step in _CRON if step < minutes)
    longer = [step for step in _CRON if step > minutes][:1]
    raise SourcetteError(
        f"a cron schedule cannot repeat evenly every {interval_text(minutes)}; use "
        f"{' or '.join(map(interval_text, [shorter, *longer]))}, or --format systemd"
    )
