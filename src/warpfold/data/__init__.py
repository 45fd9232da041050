"""The validated series container, data sets, readers and generated data."""

import lazy_loader

# The names in `__init__.pyi` load on first use, so that `--help` can list the options of `Schema`.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
