"""The wording that messages and reports share."""

from collections.abc import Iterable


def shown(value: object) -> str:
    """A user's text in quotes, cut short and with control characters escaped."""
    text = str(value)
    return repr(text if len(text) <= 40 else text[:37] + "...")


def printable(text: object) -> str:
    """Users' text, with control characters spelled out so that a terminal does not obey them."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def listing(names: Iterable[object], most: int = 8, quoted: bool = True) -> str:
    """Users' names, "'a', 'b' and 7 more", or ours unquoted as in a sentence, "a, b and c"."""
    names = list(names)
    words = [shown(name) if quoted else str(name) for name in names[:most]]
    if len(names) > most:
        return f"{', '.join(words)} and {len(names) - most:,} more"
    last = [] if quoted else [words.pop()] if words else []
    return " and ".join(filter(None, [", ".join(words), *last]))


def duration(seconds: float) -> str:
    """In the unit that suits it, and no more exactly than an estimate deserves."""
    for unit, size in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{seconds:.0f} s" if seconds >= 1 else "under 1 s"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def in_bytes(size: float) -> str:
    for unit, bytes_each in (("GB", 1e9), ("MB", 1e6)):
        if size >= bytes_each:
            return f"{size / bytes_each:.1f} {unit}"
    return f"{max(size / 1e3, 1):.0f} kB"
