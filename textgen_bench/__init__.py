"""A plugin-based benchmark for text generation. `__init__.pyi` lists the public API."""

import lazy_loader

__version__ = "0.3.0"

# Names load on first use, so that `tgbench --help` imports next to nothing.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
