"""Forty everyday tasks, of the kind that people bring as a spreadsheet of examples. `everyday.py` runs them.

They are model-written, without sight of the search, and were committed before their first run. Do not tune on them.
An input is one value, or a tuple of several.
"""

import inspect
import itertools
import math
import re
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

TEXT, CODES, LISTS, BITS, PRICES = GROUPS = ("text", "codes", "lists", "bits", "prices")


@dataclass(frozen=True)
class Task:
    name: str
    reference: Callable
    count: int
    generator: Callable[[Random], object]
    shown: tuple

    @property
    def arguments(self):
        return list(inspect.signature(self.reference).parameters)


TASKS = []


def task(group, count, generator, *shown):
    """Of the `count` examples, the first have the inputs `shown`: the rule's cases, and its thresholds."""

    def add(reference):
        TASKS.append(Task(f"{group}/{reference.__name__}", reference, count, generator, shown))
        return reference

    return add


def word(r):
    starts = [*"bcdfghjklmnprstvwz", "br", "ch", "st", "tr"]
    syllables = (r.choice(starts) + r.choice("aeiou") for _ in range(r.randint(1, 3)))
    return r.choice(["", "", "", "a", "e", "o"]) + "".join(syllables) + r.choice(["", *"lnrsty"])


def words(r, least, most):
    return " ".join(word(r) for _ in range(r.randint(least, most)))


def any_case(r, text):
    return r.choice([str.lower, str.title, str.upper])(text)


def digits(r, length):
    return "".join(r.choices("0123456789", k=length))


def day(r, first=2015, last=2030):
    return date(r.randint(first, last), 1, 1) + timedelta(r.randrange(365))


def clock(r):
    return f"{r.randrange(24):02}:{r.randrange(60):02}"


def money(r, least, most):
    return r.randint(least * 100, most * 100) / 100


def integers(r, least, most, shortest=3, longest=10):
    return [r.randint(least, most) for _ in range(r.randint(shortest, longest))]


# Text clean-up


def messy_name(r):
    parts = [any_case(r, part) + " " * r.choice([1, 1, 2, 3]) for part in words(r, 2, 3).split()]
    return " " * r.choice([0, 0, 1, 2]) + "".join(parts)[:-1]


@task(TEXT, 12, messy_name, "  mirel   TOVASK ", "Dorna Quell", "OSWIN  bel harrid")
def tidy_name(name: str) -> str:
    return " ".join(name.split()).title()


@task(TEXT, 12, lambda r: words(r, 2, 3).title(), "Tavi Morlund", "Elsin Ro Baskerel")
def surname_first(full_name: str) -> str:
    given, surname = full_name.rsplit(" ", 1)
    return f"{surname}, {given}"


def address(r):
    user, host = words(r, 1, 2).replace(" ", "."), words(r, 1, 2).replace(" ", r.choice(".-"))
    return any_case(r, f"{user}@{host}.{r.choice(['com', 'org', 'net', 'io', 'co.uk'])}")


@task(TEXT, 10, address, "tavi.morlund@brenko.com", "Elsin@Mail.Vostrel.ORG")
def email_domain(email: str) -> str:
    return email.split("@")[1].lower()


def phone_number(r):
    layout = r.choice(["({}) {}-{}", "{}-{}-{}", "{}.{}.{}", "{} {} {}", "{}{}{}"])
    return layout.format(r.randint(201, 989), r.randint(200, 999), digits(r, 4))


@task(TEXT, 12, phone_number, "(415) 555-0132", "208-555-0177", "731.555.0109", "646 555 0148", "9195550163")
def phone_digits(phone: str) -> str:
    return "".join(character for character in phone if character.isdigit())


def headline(r):
    opening = r.choice(["", "", f"{r.randint(2, 30)} ", f"{word(r)}: ", f"{word(r)}, ", f"{word(r)} & "])
    return (opening + words(r, 1, 4)).title() + r.choice(["", "", "?", "!"])


@task(TEXT, 15, headline, "Brano: Tel Mivor", "12 Stovi Kan!", "Dula & Prem", "Osk, Vani Tor?")
def url_slug(title: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", title.lower()))


def noted_item(r):
    return words(r, 1, 3).capitalize() + r.choice(["", f" ({words(r, 1, 2)})", f" ({r.randint(2, 48)} pack)"])


@task(TEXT, 12, noted_item, "Velto brin (6 pack)", "Marsu kol", "Trevi (osta lun)")
def drop_note(item: str) -> str:
    return item.split("(")[0].strip()


@task(
    TEXT,
    16,
    lambda r: words(r, 1, 6).capitalize(),
    "Brano tel mivor kas",
    "Stovi kanel dula pre",
    "Osk vani torel mabino",
    "Helu dravin mo sateri kul brenat",
)
def shorten(description: str) -> str:
    return description if len(description) <= 20 else description[:17] + "..."


def ledger_amount(r):
    return r.choice(["${:,.2f}", "${:,.2f}", "(${:,.2f})"]).format(money(r, 1, 10 ** r.randint(2, 7)))


@task(TEXT, 15, ledger_amount, "$42.50", "$1,204.99", "($87.15)", "($12,300.00)", "$2,450,118.07")
def parse_amount(amount: str) -> float:
    value = float(amount.strip("($)").replace(",", ""))
    return -value if amount.startswith("(") else value


# Dates and codes


@task(CODES, 12, lambda r: "{0.month}/{0.day}/{0.year}".format(day(r)), "3/7/2021", "11/5/2019", "12/25/2024")
def iso_date(us_date: str) -> str:
    month, day_of_month, year = us_date.split("/")
    return f"{year}-{month.zfill(2)}-{day_of_month.zfill(2)}"


@task(
    CODES,
    18,
    lambda r: str(day(r)),
    *("2021-01-01", "2023-03-31", "2023-04-01", "2019-06-30", "2024-07-01", "2020-09-30", "2022-10-01", "2025-12-31"),
)
def quarter(order_date: str) -> str:
    return f"Q{(int(order_date[5:7]) + 2) // 3} {order_date[:4]}"


@task(CODES, 20, clock, "00:00", "00:35", "01:00", "09:05", "11:59", "12:00", "12:40", "13:00", "23:59")
def twelve_hour_clock(time: str) -> str:
    hour = int(time[:2])
    return f"{hour % 12 or 12}:{time[3:]} {'AM' if hour < 12 else 'PM'}"


@task(CODES, 12, lambda r: r.randint(1, 720), 5, 59, 60, 61, 135, 600)
def hours_and_minutes(minutes: int) -> str:
    return f"{minutes // 60}:{minutes % 60:02}"


@task(
    CODES,
    24,
    lambda r: (str(day(r, 1940, 2010)), str(day(r))),
    ("1990-06-15", "2024-06-14"),
    ("1990-06-15", "2024-06-15"),
    ("1990-06-15", "2024-06-16"),
    ("1975-11-02", "2021-03-20"),
    ("2003-02-27", "2019-10-08"),
)
def age(born: str, today: str) -> int:
    years = int(today[:4]) - int(born[:4])
    return years - 1 if today[5:] < born[5:] else years


def invoice(r):
    return word(r) + word(r), r.randint(2015, 2030), r.randint(1, 10 ** r.randint(1, 5) - 1)


@task(CODES, 10, invoice, ("brenko", 2024, 7), ("vostrel", 2019, 382), ("almur", 2021, 40516))
def invoice_code(customer: str, year: int, number: int) -> str:
    return f"{customer[:3].upper()}-{year}-{number:05}"


@task(CODES, 10, lambda r: digits(r, r.randint(8, 16)), "00417723", "7301958826140052")
def mask_account(account: str) -> str:
    return "*" * (len(account) - 4) + account[-4:]


@task(CODES, 30, lambda r: digits(r, 12), "204718350927", "204718350928", "204718350938", "290561774311")
def barcode_check_digit(barcode: str) -> int:
    total = sum(map(int, barcode[::2])) + 3 * sum(map(int, barcode[1::2]))
    return (10 - total % 10) % 10


# List statistics


@task(LISTS, 10, lambda r: [tenths / 10 for tenths in integers(r, -100, 350)], [-4.5, 3.0, 12.5], [-8.1, -2.4, -6.0])
def temperature_range(temperatures: list[float]) -> float:
    return round(max(temperatures) - min(temperatures), 1)


@task(LISTS, 16, lambda r: integers(r, 18, 90, 2, 11), [41, 23, 67], [52, 19, 30, 77], [35, 60, 35, 28, 44], [24, 31])
def median_age(ages: list[int]) -> float:
    return float(statistics.median(ages))


def readings_with_gaps(r):
    readings = [0 if r.random() < 0.3 else reading for reading in integers(r, 1, 200, 2, 9)]
    return r.sample([*readings, r.randint(1, 200)], len(readings) + 1)


@task(LISTS, 14, readings_with_gaps, [12, 0, 31, 0], [140, 75, 1], [0, 0, 58])
def mean_without_zeros(readings: list[int]) -> float:
    taken = [reading for reading in readings if reading != 0]
    return round(sum(taken) / len(taken), 2)


@task(LISTS, 15, lambda r: integers(r, 20, 100), [59, 60, 61], [35, 59, 48, 22], [60, 88, 100, 73, 60])
def count_passes(scores: list[int]) -> int:
    return sum(score >= 60 for score in scores)


def graded_courses(r):
    grades = integers(r, 40, 100, 2, 7)
    return grades, [r.randint(1, 6) for _ in grades]


@task(LISTS, 12, graded_courses)
def weighted_mean(grades: list[int], credits: list[int]) -> float:
    return round(sum(grade * weight for grade, weight in zip(grades, credits, strict=True)) / sum(credits), 2)


@task(LISTS, 10, lambda r: (r.randint(0, 2000), integers(r, -400, 500, 1, 8)), (100, [50, -200, 75]))
def running_balance(opening: int, transactions: list[int]) -> list[int]:
    return [opening + total for total in itertools.accumulate(transactions)]


@task(LISTS, 15, lambda r: integers(r, 50, 900), [120, 480, 450, 500], [800, 150, 240], [700, 620, 590, 310])
def best_monthly_change(sales: list[int]) -> int:
    return max(after - before for before, after in itertools.pairwise(sales))


@task(
    LISTS,
    20,
    lambda r: [r.random() < 0.65 for _ in range(r.randint(4, 14))],
    [False, False, False, False],
    [True, True, True, True, True],
    [True, True, True, False, True],
    [True, False, False, False, True, True],
)
def longest_streak(attended: list[bool]) -> int:
    best = streak = 0
    for present in attended:
        streak = streak + 1 if present else 0
        best = max(best, streak)
    return best


# Bit tricks


def flags_and_bit(r):
    return r.getrandbits(16), r.randrange(16)


@task(BITS, 24, flags_and_bit, (5, 0), (5, 1), (5, 2), (32768, 15), (32767, 15))
def is_bit_set(flags: int, bit: int) -> bool:
    return bool(flags >> bit & 1)


@task(BITS, 16, flags_and_bit, (15, 0), (15, 2), (15, 4), (65535, 15))
def clear_bit(flags: int, bit: int) -> int:
    return flags & ~(1 << bit)


@task(BITS, 10, lambda r: r.getrandbits(24), 0x00FF00, 0xFF00FF)
def green_channel(colour: int) -> int:
    return colour >> 8 & 0xFF


@task(BITS, 12, lambda r: r.getrandbits(16), 0x0001, 0x00FF, 0x0100, 0x1234)
def swap_bytes(register: int) -> int:
    return (register & 0xFF) << 8 | register >> 8


@task(BITS, 14, lambda r: r.getrandbits(16), 0, 32767, 32768, 32769, 65535)
def signed_reading(raw: int) -> int:
    return raw - 65536 if raw >= 32768 else raw


def buffer_size(r):
    power = 1 << r.randint(0, 24)
    return r.choice([power, power, power - 1, power + (1 << r.randint(0, 24)), r.randint(0, 2 * power)])


@task(BITS, 24, buffer_size, 0, 1, 2, 3, 6, 63, 64, 65, 96, 4096)
def is_power_of_two(size: int) -> bool:
    return size > 0 and size & (size - 1) == 0


@task(BITS, 16, lambda r: (r.randint(0, 20000), 1 << r.randint(1, 12)), (0, 8), (63, 64), (64, 64), (65, 64))
def align_up(offset: int, alignment: int) -> int:
    return (offset + alignment - 1) & -alignment


@task(BITS, 20, lambda r: (r.getrandbits(8), r.getrandbits(8)), (77, 77), (0, 255), (8, 9), (7, 8))
def differing_bits(sent: int, received: int) -> int:
    return (sent ^ received).bit_count()


# Price and tax rules


@task(PRICES, 10, lambda r: money(r, 1, 900))
def price_before_vat(gross: float) -> float:
    return round(gross / 1.19, 2)


@task(PRICES, 14, lambda r: (money(r, 1, 200), r.randint(1, 20), r.choice([0, 5, 10, 15, 20, 25])), (19.99, 3, 0))
def line_total(unit_price: float, quantity: int, discount_percent: int) -> float:
    return round(unit_price * quantity * (1 - discount_percent / 100), 2)


@task(PRICES, 14, lambda r: money(r, 5, 120), 49.99, 50.0, 50.01, 12.4, 96.75)
def total_with_shipping(subtotal: float) -> float:
    return subtotal if subtotal >= 50 else round(subtotal + 4.95, 2)


@task(
    PRICES,
    20,
    lambda r: (money(r, 1, 300), r.choice(["food", "books", "clothing", "toys", "tools"])),
    *((24.0, "food"), (24.0, "toys"), (13.9, "books"), (59.99, "clothing"), (112.35, "tools")),
)
def sales_tax(price: float, category: str) -> float:
    rate = 0.07 if category in ("food", "books") else 0.19
    return round(price * rate, 2)


@task(
    PRICES,
    24,
    lambda r: (r.randint(1, r.choice([20, 100])), money(r, 1, 60)),
    *((9, 4.0), (10, 4.0), (11, 12.6), (49, 7.5), (50, 7.5), (51, 23.2)),
)
def bulk_price(quantity: int, unit_price: float) -> float:
    discount = 0.2 if quantity >= 50 else 0.1 if quantity >= 10 else 0
    return round(quantity * unit_price * (1 - discount), 2)


@task(PRICES, 18, lambda r: (r.randint(30, 120) / 2, money(r, 12, 45)), (39.5, 20.0), (40.0, 20.0), (40.5, 20.0))
def weekly_pay(hours: float, hourly_rate: float) -> float:
    overtime = max(hours - 40, 0)
    return round((hours + 0.5 * overtime) * hourly_rate, 2)


@task(PRICES, 24, lambda r: r.randint(3000, 110000), 6500, 11999, 12000, 12001, 30000, 49999, 50000, 50001, 85000)
def income_tax(income: int) -> float:
    basic = max(min(income, 50000) - 12000, 0)
    higher = max(income - 50000, 0)
    return round(0.2 * basic + 0.4 * higher, 2)


@task(PRICES, 22, lambda r: r.randint(1, 720), 1, 59, 60, 61, 120, 121, 419, 420, 421, 700)
def parking_fee(minutes: int) -> float:
    return min(2.5 * math.ceil(minutes / 60), 18.0)
