"""The parts of a VAE of sentences. `__init__.pyi` lists them, and docs/toolkit.md shows how."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
