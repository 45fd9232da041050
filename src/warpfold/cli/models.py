"""`warpfold models`."""

import textwrap


def command() -> None:
    """List the models, with their options."""
    from warpfold.models.catalogue.entries import CATALOGUE, CLASSIC, DEFAULT_MODELS
    from warpfold.models.catalogue.options import OPTIONS

    for name, entry in CATALOGUE.items():
        summary = entry.summary[0].upper() + entry.summary[1:]
        summary += "; learns its band unless one is given" * entry.learns_band
        summary += "; classes only" * (not entry.regresses)
        options = [key if v is None else f"{key}={v}" for key, v in entry.defaults.items()]
        _row(name, summary, "  ".join(options))
    _row("classic", ", ".join(CLASSIC))
    print("\nOptions")
    for name, option in OPTIONS.items():
        _row(name, f"{option.meaning}: {option.accepts}")
    print(
        "\nOptions follow colons, as in dtw:k=3:window=0.1. Several values, as in dtw:k=1/3/5,"
        "\nare tuned by cross-validation inside the training data."
        f"\nWithout --models, compare runs {', '.join(DEFAULT_MODELS)}."
    )


def _row(name: str, *paragraphs: str) -> None:
    lines = [line for paragraph in paragraphs for line in textwrap.wrap(paragraph, 82)]
    print(f"{name:16}" + f"\n{'':16}".join(lines))
