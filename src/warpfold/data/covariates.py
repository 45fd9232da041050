"""Finding the attributes that models may use beside the series."""

from collections.abc import Iterable, Mapping

import pandas as pd

from warpfold.data.column_names import find_names
from warpfold.data.errors import DataError
from warpfold.phrases import listing, shown


def find_covariates(
    attributes: pd.DataFrame, wanted: str | Iterable[str], parts: Mapping[str, str], source: str
) -> list[str]:
    """The names as `attributes` spells them. `parts` says what each column was taken for."""
    known = [name for name in attributes if isinstance(name, str)]
    names = find_names(known, [wanted] if isinstance(wanted, str) else list(wanted), False)
    for name in names:
        if name not in known:
            advice = _advice(parts.get(name), known)
            raise DataError(f"{source} has no covariate {shown(name)}; {advice}")
    return list(dict.fromkeys(names))


def _advice(part: str | None, known: list[str]) -> str:
    if part == "left out":
        return "that column changes within a series, so use it as one of the --channels"
    if part:
        return f"that column is already the {part}"
    offer = f"it has {listing(known, 20)}; " if known else ""
    return f"{offer}add that column to its table, or join one that has it with --labels TABLE"
