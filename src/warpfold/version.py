"""The versions that results record, and that checkpoints and workers must share."""

import platform
import sys

VERSION = "0.2.0"
_LIBRARIES = ["numpy", "scipy", "pandas", "sklearn", "numba"]


def versions() -> dict[str, str]:
    """The versions of warpfold, of Python, and of the libraries that this process has used."""
    used = {name: sys.modules[name].__version__ for name in _LIBRARIES if name in sys.modules}
    named = {name.replace("sklearn", "scikit-learn"): version for name, version in used.items()}
    return {"warpfold": VERSION} | named | {"python": platform.python_version()}
