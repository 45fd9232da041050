"""What a result records so that its run can be repeated."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any


def python_call(
    function: str, models: Mapping[str, Any], data: str, settings: Any, **more: Any
) -> str:
    """The call that repeats a run, leaving out settings that have their default."""
    if all(getattr(model, "name", None) == name for name, model in models.items()):
        listed = repr(list(models))
    else:
        listed = repr({name: getattr(model, "name", model) for name, model in models.items()})
    for setting in fields(settings):
        if (value := getattr(settings, setting.name)) != setting.default or setting.name == "seed":
            more[setting.name] = value
    options = [f"{name}={value!r}" for name, value in more.items() if value is not None]
    return f"wf.{function}({', '.join([' '.join(listed.split()), data, *options])})"
