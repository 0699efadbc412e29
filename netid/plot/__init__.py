"""Figures of networks and node models. Each function takes matplotlib axes, or makes them, and returns them.

The names in ``__init__.pyi`` are imported on first use, so that layouts and communities do not load
matplotlib.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
