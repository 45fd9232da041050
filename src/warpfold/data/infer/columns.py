"""What a table's columns are likely to be, going by their names and what they hold."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from warpfold.data.errors import DataError
from warpfold.data.formats.cells import to_number
from warpfold.data.formats.frames import named_column
from warpfold.data.formats.table import Table
from warpfold.data.infer.dialect import DATE_LIKE
from warpfold.data.infer.names import SUBJECT_CODE, TIME_STEMS, find_name, key, numbered, role_of
from warpfold.data.options import Options
from warpfold.phrases import listing, shown

_FEW_VALUES = 10
_CLEARLY_A_RUN = 8  # This many numbered columns are a series, whatever stands beside them.


def likely_roles(table: Table, names: list[str]) -> dict[str, str | None]:
    """Each column's role by its name, corrected by its contents. "code" is such as S01."""
    kinds = {name: dtype.kind for name, dtype in table.frame.dtypes.items()}
    return {name: _role(table, name, kinds[name]) for name in names}


def may_hold_samples(table: Table, names: list[str]) -> list[str]:
    """The numeric columns that no name marks as something else."""
    roles = likely_roles(table, names)
    return table.numeric([name for name in names if roles[name] in (None, "channel")])


def families(names: list[str]) -> dict[str, list[str]]:
    """The largest sets of columns that differ only by a number, such as t0, t1, t2, by stem."""
    stems: dict[str, list[tuple[float, str]]] = {}
    spelling: dict[str, str] = {}
    for position, name in enumerate(names):
        dated = DATE_LIKE.match(name) and not name.replace(".", "", 1).isdecimal()
        if split := ("", float(position)) if dated else numbered(name):
            stem = spelling.setdefault(key(split[0]), split[0])
            stems.setdefault(stem, []).append((split[1], name))
    size = max(map(len, stems.values()), default=0)
    if size >= _CLEARLY_A_RUN:
        chosen = [stem for stem in stems if len(stems[stem]) >= max(_CLEARLY_A_RUN, size / 2)]
    else:
        chosen = [stem for stem in stems if len(stems[stem]) == size]
        signs = [size > 2, 2 * size * len(chosen) > len(names), is_time_stem(chosen)]
        chosen = chosen if size > 1 and sum(signs) >= 2 else []
    return {stem: _in_order(stem, stems[stem]) for stem in chosen}


def is_time_stem(stems: list[str]) -> bool:
    return any(key(stem) in TIME_STEMS for stem in stems)


def is_unique(table: Table, name: str) -> bool:
    column = table.frame[name]
    if not column.iloc[:1000].is_unique:
        return False
    return (column.dtype.kind in "iu" and bool((np.diff(column) > 0).all())) or column.is_unique


def is_complete(table: Table, name: str) -> bool:
    return bool(table.frame[name].notna().all())


def are_one_grouping(table: Table, names: list[str]) -> bool:
    """Whether columns say the same in other words, as a class's number and its name do."""
    part = table.frame[names]
    return len(part.drop_duplicates()) == part.nunique(dropna=False).min() < len(part)


def names_classes(table: Table, name: str, label: list[str]) -> bool:
    """Whether a column is the label in other words, and so is useless as a group."""
    if not label or table.frame[name].nunique() != table.frame[label[0]].nunique():
        return False
    return are_one_grouping(table, [name, *label])


def has_fractions(table: Table, name: str) -> bool:
    cells = pd.unique(table.frame[name].iloc[:1000].to_numpy())[:100]
    return any((to_number(str(cell).replace(",", ".")) or 0) % 1 > 0 for cell in cells)


def could_be_classes(table: Table, name: str) -> bool:
    if not table.is_numeric(name):
        return not is_unique(table, name)
    few = min(_FEW_VALUES, len(table) / 2)
    return not has_fractions(table, name) and table.frame[name].nunique() <= few


def _role(table: Table, name: str, kind: str) -> str | None:
    role = role_of(name)
    if kind in "Mm":
        return "detail" if role == "detail" else "time"
    if key(name) == "y" and _y_is_a_channel(table, name):
        return None
    if key(name) == "variable" and _lists_time_points(table, name):
        return "time"
    if role in ("id", "index", "group") and has_fractions(table, name):
        return "detail" if role != "id" or key(name).endswith("id") else None
    if role in (None, "clock") and kind == "O" and not table.is_numeric(name):
        return _role_of_text(table, name) or role
    return role


def _y_is_a_channel(table: Table, name: str) -> bool:
    x, z, ds = (find_name(table.names, other) for other in ("x", "z", "ds"))
    if not table.is_numeric(name) or not (x or z or ds):
        return False
    labelled = any(role_of(other) in ("label", "outcome") for other in table.names if other != name)
    return bool(z or ds or labelled) or not could_be_classes(table, name)


def _lists_time_points(table: Table, name: str) -> bool:
    """Whether a column holds the names of a wide table's samples, as after `melt`."""
    if any(role_of(other) in ("time", "clock") for other in table.names):
        return False
    family = families([str(cell) for cell in table.frame[name].unique()[:100]])
    return len(family) == 1 and is_time_stem([*family])


def _role_of_text(table: Table, name: str) -> str | None:
    cells = [str(cell).strip() for cell in table.frame[name].iloc[:200].dropna().unique()]
    if cells and all(map(DATE_LIKE.match, cells)):
        return "time"
    if key(name) in ("sample", "epoch"):
        return "id"
    is_code = cells and all(map(SUBJECT_CODE.fullmatch, cells)) and not is_unique(table, name)
    return "code" if is_code else None


def _in_order(stem: str, members: list[tuple[float, str]]) -> list[str]:
    """Columns by their number, except that a spectrum's falling axis stays as it is."""
    steps = np.diff([number for number, _ in members])
    is_spectrum = (not stem or "cm" in stem) and (steps < 0).all() and (steps != -1).any()
    return [name for _, name in (members if is_spectrum else sorted(members))]


_PARTS = ("label", "id", "time", "group")
_FOLDER_WAYS = ", sort the files into a folder for each class, or list them in a table for --labels"
ByRole = dict[str | None, list[str]]


@dataclass
class Roles:
    """Column names by the part they play."""

    label: list[str] = field(default_factory=list)
    id: list[str] = field(default_factory=list)
    time: list[str] = field(default_factory=list)
    group: list[str] = field(default_factory=list)
    samples: dict[str, list[str]] = field(default_factory=dict)  # By channel.
    rest: list[str] = field(default_factory=list)  # Not yet given a part, among them:
    times: list[str] = field(default_factory=list)  # those that might be the time,
    subjects: list[str] = field(default_factory=list)  # and subjects that are not the group.

    def parts(self) -> dict[str, list[str]]:
        return {part: getattr(self, part) for part in _PARTS}

    def update_rest(self) -> None:
        taken = {name for names in self.parts().values() for name in names}
        self.rest = [name for name in self.rest if name not in taken]


def given_roles(table: Table, options: Options) -> Roles:
    """The parts that options name, or that the training data's columns of these names played."""
    ignored = _named(table, options, "ignore")
    roles = Roles()
    roles.label, roles.id, roles.time, roles.group = (_named(table, options, p) for p in _PARTS)
    roles.rest = [name for name in table.names if name not in ignored]
    roles.update_rest()
    for part in ("group", "time"):
        if roles.label and roles.label == getattr(roles, part):
            raise DataError(f"column {shown(roles.label[0])} cannot be both label and {part}")
    return roles


def find_roles(table: Table, options: Options) -> Roles:
    """Add to the given parts those that the columns' names and contents make obvious."""
    roles = given_roles(table, options)
    channels = {
        key(name) for name in options.given("channels") or options.like.get("channels") or []
    }
    by_role: ByRole = defaultdict(list)
    for name, role in likely_roles(table, roles.rest).items():
        by_role[None if key(name) in channels else role].append(name)
    undecided = [part for part, names in roles.parts().items() if not names]
    undecided = [part for part in undecided if options.given(part) is None]
    if "label" in undecided:
        roles.label = _choose_label(table, by_role, options)
    if "group" in undecided:
        roles.group = _choose_group(table, by_role, roles.label, options)
    if "id" in undecided:
        roles.id = [name for name in by_role["id"] if table.frame[name].notna().any()]
    if "time" in undecided:
        counters = [name for name in by_role["index"] if not is_unique(table, name)]
        roles.times = by_role["time"] + by_role["clock"] + counters
    roles.subjects = [name for name in by_role["group"] if name not in roles.group]
    roles.update_rest()
    return roles


def _named(table: Table, options: Options, part: str) -> list[str]:
    given = options.given(part)
    if given is None:
        # Positions shift when a file without names has no label column.
        known = options.remembered(part) if table.has_header or options.labelled else []
        found = [name for each in known if (name := find_name(table.names, each, False))]
        return found if len(found) == len(known) or part == "ignore" else []
    if len(given) > 1 and (whole := find_name(table.names, getattr(options, part), False)):
        return [whole]  # A name with a comma in it.
    if part in ("label", "ignore") and options.predicting:
        return [name for each in given if (name := find_name(table.names, each))]
    return [named_column(table, name) for name in given]


def _choose_label(table: Table, by_role: ByRole, options: Options) -> list[str]:
    found = by_role["label"] or by_role["outcome"]
    if len(found) == 1 or (found and are_one_grouping(table, found)):
        return found[:1]
    numbers = {name for members in families(by_role[None]).values() for name in members}
    if not found and not options.like and "group" not in map(key, table.names):
        few = [n for n in by_role[None] if n not in numbers and could_be_classes(table, n)]
        if len(few) == 1 and not table.is_numeric(few[0]):
            table.notes.append(f"Column {shown(few[0])}, the only text, was taken for the label.")
            return few
    if not options.labelled:
        return []
    if found:
        raise DataError(
            f"{table.source}: the label could be any of {listing(found)}; choose one with --label"
        )
    others = [name for name in table.names if name not in numbers]
    raise DataError(
        f"{table.source} has no column that is obviously the label; name it with --label"
        + (f" (candidates: {listing(others, 12)})" if others else "")
        + (_FOLDER_WAYS if Path(table.source).is_dir() else "")
    )


def _choose_group(table: Table, by_role: ByRole, label: list[str], options: Options) -> list[str]:
    found = [
        name for name in by_role["group"] or by_role["code"] if table.frame[name].notna().any()
    ]
    # A column called group is an arm of the study if there is a subject, or it is the classes.
    arms = [name for name in found if key(name).startswith("group")]
    found = [name for name in found if name not in arms] or [
        name for name in arms if not names_classes(table, name, label)
    ]
    if len(found) > 1 and options.labelled and not are_one_grouping(table, found):
        raise DataError(
            f"{table.source}: the subject could be any of {listing(found)}; "
            "choose one with --group, or use --group none"
        )
    return found[:1]
