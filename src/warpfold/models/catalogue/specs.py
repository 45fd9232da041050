"""Model specs: `name:option=value`, with `/` between values to tune and commas between models."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import product
from typing import Any

from warpfold.models.catalogue.entries import CATALOGUE, CLASSIC, Entry, Options
from warpfold.models.catalogue.options import OPTIONS
from warpfold.models.catalogue.registry import estimator_class

MAX_CANDIDATES = 1000


@dataclass(frozen=True)
class Spec:
    """A catalogue model and the values given for its options. `name` parses back to it."""

    name: str = field(compare=False)
    model: str
    options: dict[str, tuple[Any, ...]] = field(hash=False)

    @property
    def entry(self) -> Entry:
        return CATALOGUE[self.model]

    @property
    def learns_band(self) -> bool:
        return self.entry.learns_band and not self.options.keys() & {"window", "radius"}

    @property
    def description(self) -> str:
        """A noun phrase for a methods section."""
        settings = [
            f"{name} chosen from {'/'.join(map(str, values))}"
            if values[1:]
            else f"{name}={values[0]}"
            for name, values in self._grid().items()
        ]
        if self.learns_band:
            settings.append("band learned from the training series")
        return f"{self.entry.summary} ({', '.join(settings)})" if settings else self.entry.summary

    def candidates(self) -> list[Options]:
        """Every combination of the options' values, with the defaults filled in."""
        grid = self._grid()
        return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]

    def check_task(self, task: str) -> None:
        if task == "regression" and not self.entry.regresses:
            raise ValueError(f"{self.model} only classifies; for regression, try multirocket")

    def build(self, task: str, seed: int = 0, n_jobs: int | None = None, **settings: Any) -> Any:
        """The unfitted estimator. `settings` are further parameters of `CatalogueClassifier`."""
        self.check_task(task)
        kind = estimator_class(
            "CatalogueRegressor" if task == "regression" else "CatalogueClassifier"
        )
        return kind(self.name, random_state=seed, n_jobs=n_jobs, **settings)

    def _grid(self) -> dict[str, tuple[Any, ...]]:
        defaults = self.entry.defaults.items()
        return {name: (value,) for name, value in defaults if value is not None} | self.options


def parse_specs(texts: str | Iterable[str]) -> list[Spec]:
    """The distinct models named, in order. `classic` stands for six, and passes options on."""
    specs: list[Spec] = []
    for text in [texts] if isinstance(texts, str) else texts:
        for item in filter(str.strip, text.lower().split(",")):
            model, *options = (part.strip() for part in item.split(":"))
            models = CLASSIC if model == "classic" else [model.replace("_", "-")]
            specs += [_read_spec(model, options) for model in models]
    if not specs:
        raise ValueError("no model is named; `warpfold models` lists them")
    return list(dict.fromkeys(specs))


def parse_spec(text: str) -> Spec:
    """The one model that `text` names."""
    if not isinstance(text, str):
        raise ValueError(f"a spec is text such as 'dtw:k=3', not {type(text).__name__}")
    first, *others = specs = parse_specs(text)
    if others:
        names = ", ".join(spec.name for spec in specs)
        raise ValueError(f"{text!r} names {len(specs)} models ({names}); give one")
    return first


def _read_spec(model: str, settings: list[str]) -> Spec:
    if model.replace(".", "").isdecimal():
        raise ValueError(
            f"{model} is not a model; commas separate models, so write values as in "
            "dtw:k=1/3/5:window=0.1"
        )
    if model not in CATALOGUE:
        known = [*CATALOGUE, "classic"]
        close = get_close_matches(model[:50], known, n=1)
        raise ValueError(
            f"unknown model {model!r}{f' (did you mean {close[0]}?)' if close else ''}; choose "
            f"from {', '.join(known)}, with options as in dtw:k=1/3:window=0.1"
        )
    options: dict[str, tuple[Any, ...]] = {}
    parts = [model]
    for setting in settings:
        name, texts = _split_setting(model, setting)
        if name in options:
            raise ValueError(f"{model}: {name} is given twice; to tune it, write {name}=A/B")
        options[name] = tuple(dict.fromkeys(_read_value(model, name, text) for text in texts))
        parts.append(f"{name}={'/'.join(texts)}")
    if {"window", "radius"} <= options.keys():
        raise ValueError(f"{model}: window and radius both set the band; give one of them")
    if (count := math.prod(map(len, options.values()))) > MAX_CANDIDATES:
        raise ValueError(
            f"{model}: {count:,} combinations to tune; the limit is {MAX_CANDIDATES:,}"
        )
    return Spec(":".join(parts), model, options)


def _split_setting(model: str, setting: str) -> tuple[str, list[str]]:
    name, equals, values = setting.partition("=")
    name, known = name.strip().replace("-", "_"), CATALOGUE[model].defaults
    if name not in known:
        offer = f"its options are {', '.join(known)}" if known else "it takes none"
        raise ValueError(f"{model} has no option {name!r}; {offer}")
    if not equals:
        raise ValueError(f"{model}: {name} needs a value, as in {model}:{name}=VALUE")
    return name, [value.strip() for value in values.split("/")]


def _read_value(model: str, name: str, text: str) -> Any:
    try:
        return OPTIONS[name].read(text)
    except ValueError:
        raise ValueError(f"{model}: {name}={text} is not {OPTIONS[name].accepts}") from None
