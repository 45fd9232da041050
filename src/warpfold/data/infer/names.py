"""What a column's name says about it, in any letter case or spelling."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from warpfold.data.errors import DataError
from warpfold.phrases import listing, shown

_SUBJECTS = (
    "subject subj sub patient participant user person speaker volunteer individual animal mouse "
    "rat donor athlete player driver writer performer child infant student customer client"
)
_TURNS = "trial run rep repetition take visit session segment window beat episode"
_WORDS = {
    "label": "label labels class classes target classlabel classval classattribute groundtruth",
    "outcome": "activity diagnosis outcome gesture category condition species truth y response "
    "action exercise stage rhythm fault status state type disease result emotion word digit",
    "group": f"{_SUBJECTS} subjects patients group groups pid mrn usubjid subjid",
    "id": f"{_TURNS} id ids series timeseries recording record rec instance case unique "
    "uid uuid file filename path name sequence seq example item specimen spectrum experiment unit",
    "index": "index idx row rowid rownames unnamed no nr num number level0",
    "time": "time t times timestamp timestamps datetime date ds timepoint timestep timeindex "
    "timeidx ts unixtime elapsed zeit temps tiempo datum fecha",
    "clock": "step frame tick cycle sample samples sampleindex sampleidx epoch second seconds "
    "sec secs ms millis milliseconds minute minutes hour hours day days week month year "
    "wavelength wavenumber",
    "channel": "channel variable sensor axis lead dimension dim signalname electrode",
    "detail": "age sex gender weight height bmi site hospital centre center device batch machine "
    "operator cohort fold split set dob birthdate zip comment comments note notes remarks "
    "description samplerate samplingrate fs length",
}
_ROLES = {word: role for role, words in _WORDS.items() for word in words.split()}
_TAGS = {"id", "no", "nr", "num", "number", "name", "code", "index", "idx", "key", "identifier"}
_NUMBER = r"((?:(?<![^\s=(\[_])-)?\d+(?:[.,]\d+)?(?:[eE][+-]\d+)?)"
_NUMBERED = re.compile(rf"(.*?){_NUMBER}(\D*(?:cm-1\W*)?)")
_TIME_FIRST = re.compile(rf"((?:t|time)_?){_NUMBER}([_ ][^\W\d].*)", re.IGNORECASE)

SUBJECT_CODE = re.compile(
    rf"(?<![a-z])({'|'.join(_SUBJECTS.split())}|pat|pt|s|p)[-_ ]?\d+", re.IGNORECASE
)
TIME_STEMS = {"", "t", "time", "step", "timestep", "att", "sample", "day", "hour", "week", "month"}
CHANNEL_STEM = re.compile(
    r"(ch|chan|channel|sensor|lead|dim|axis|electrode|emg|eeg|ecg|adc|mfcc|imu|[agm]?[xyz]"
    r"|(acc|accel|gyr|gyro|mag)[xyz]?)"
)


def words(name: str) -> list[str]:
    """The words of a name, in lower case: `PatientID` gives patient, id."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return re.findall(r"[^\W_]+", name.casefold())


@lru_cache(maxsize=2**17)
def key(name: str) -> str:
    """What is left of a name without letter case and spacing."""
    return re.sub(r"[\s_]+|(?<=\D)-(?=\D)", "", unicodedata.normalize("NFKC", name).casefold())


@lru_cache(maxsize=2**17)
def role_of(name: str) -> str | None:
    """The part that a column of this name usually plays; one of the keys of `_WORDS`."""
    parts = words(re.sub(r"[(\[].*", "", unicodedata.normalize("NFKC", name)) or name)
    if not parts or parts[0] == "unnamed":
        return "index" if name.strip() in ("", "#") or parts else None
    whole = "".join(parts)
    if whole in _ROLES:
        return _ROLES[whole]
    if parts[-1] in _TAGS:
        return _role_of_tagged(parts[:-1], parts[-1])
    if whole.endswith("id") and whole[:-2] in _ROLES:
        return _role_of_tagged([whole[:-2]], "id")
    return None if any(map(str.isdigit, whole)) else _role_of_phrase(parts)


def _role_of_tagged(stem: list[str], tag: str) -> str | None:
    """`patient_no` is as `patient`; any other `..._id` is an id."""
    if stem == ["sample"] and tag in ("id", "name"):
        return "id"
    role = _ROLES.get("".join(stem)) or (stem and _ROLES.get(stem[-1]))
    return role or (None if tag in ("index", "number") else "id")


def _role_of_phrase(parts: list[str]) -> str | None:
    first, last = parts[0], parts[-1]
    if last in ("label", "class"):
        return "outcome"
    if first in ("time", "timestamp", "date", "elapsed") or last in ("timestamp", "date"):
        return "time"
    if last in ("time", "at", "elapsed") or (first == "t" and _ROLES.get(last) == "clock"):
        return "clock"
    is_detail = first in ("age", "sex", "weight", "height") or last in ("age", "sex", "gender")
    return "detail" if is_detail else None


def counts_turns(name: str) -> bool:
    """Whether an id of this name usually starts again for each subject or class."""
    return bool(set(words(name)) & set(_TURNS.split()))


def numbered(name: str) -> tuple[str, float] | None:
    """Split a name such as `t12`, `acc_x_3` or `402.5 nm` into its stem and its number."""
    name = name.strip()[-200:]
    match = _TIME_FIRST.fullmatch(name) or _NUMBERED.fullmatch(name)
    if not match:
        return None
    stem = match[1].strip(" _-.=([")
    suffix = match[3].strip(" _-.)]")
    return "_".join(filter(None, [stem, suffix])), float(match[2].replace(",", "."))


def find_name(names: Sequence[str], wanted: Any, positions: bool = True) -> str | None:
    """The name that matches exactly, or else loosely, or else by its position from 1."""
    wanted = str(wanted).strip()
    if wanted in names:
        return wanted
    for simplify in (key, lambda name: key(re.sub(r"[(\[].*", "", key(name)))):
        found = [name for name in names if simplify(name) == key(wanted)]
        if len(found) > 1:
            raise DataError(f"{shown(wanted)} could be {listing(found)}; write it exactly")
        if found:
            return found[0]
    if positions and wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    return names[-1] if positions and wanted == "last" else None
