"""The English months and days, as lists. Examples seldom show them all, so a few are enough to offer the rest."""

_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
CALENDAR_NAMES = tuple(
    tuple(case(name[:length]) for name in names.split())
    for names in (_MONTHS, _DAYS)
    for length in (None, 3)
    for case in (str, str.upper, str.lower)
)
