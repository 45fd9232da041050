"""Patterns such as `{label}/{group}_*`, which take fields from the names of files or columns."""

import re
from collections.abc import Sequence

from warpfold.data.errors import DataError
from warpfold.phrases import shown

MOST_WILDCARDS = 12
_PART = re.compile(r"(\{[^{}/]+\}|\*\*/|\*+|#|\[.\])")
_WILDCARDS = {"**/": "(?:[^/]*/)*?", "#": r"\d+"}


def literal(text: str) -> str:
    """The pattern that matches this text alone."""
    return re.sub(r"[*#{\[]", r"[\g<0>]", text)


def fields_of(pattern: str) -> list[str]:
    return [part[1:-1].strip() for part in _PART.findall(pattern) if part[0] == "{"]


def match_all(pattern: str, paths: Sequence[str]) -> list[tuple[str, ...] | None]:
    """The fields of each path, or None where it does not match.

    A field is one word if that fits, and else as short as it can be. `*` is any text, `#` a number
    and `**/` any folders. A pattern is matched against the end of a path.
    """
    parts = _PART.split(pattern.replace("\\", "/"))
    if len(parts) > 2 * MOST_WILDCARDS + 1 or len(set(fields_of(pattern))) < len(
        fields_of(pattern)
    ):
        raise DataError(
            f"--pattern {shown(pattern)} may name each field once, and have up to "
            f"{MOST_WILDCARDS} fields and wildcards"
        )
    forms = [_compiled(parts, field) for field in (r"([^/\-_. ]+?)", r"([^/]+?)")]
    matches = (forms[0].fullmatch(path) or forms[1].fullmatch(path) for path in paths)
    return [match and match.groups() for match in matches]


def _compiled(parts: list[str], field: str) -> re.Pattern[str]:
    def translated(part: str) -> str:
        if part[0] in "{[":
            return field if part[0] == "{" else re.escape(part[1])
        return _WILDCARDS.get(part, "[^/]*?")

    pieces = [translated(part) if i % 2 else re.escape(part) for i, part in enumerate(parts)]
    return re.compile("(?:.*?/)??" + "".join(pieces), re.IGNORECASE | re.DOTALL)
