"""Which classifier works on my time series, and how sure can I be?"""

import lazy_loader

from warpfold.version import VERSION

__version__ = VERSION

# The names in `__init__.pyi` load on first use, so that `--help` stays instant.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
