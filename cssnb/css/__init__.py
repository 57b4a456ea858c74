"""Koskinen's model: the true network and each informant's accuracy, from everyone's reports."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, ["partitions", "teaching"])
