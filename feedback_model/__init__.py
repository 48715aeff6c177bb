"""Predict and explain help-seekers' ratings of emotional support conversations.

>>> import feedback_model as fm
>>> scores = fm.score("data/examples.csv", explain=True)  # doctest: +SKIP
"""

import lazy_loader

__version__ = "2.0.0"

# The names in __init__.pyi are imported on first use, so that `--help` does not wait for spaCy and XGBoost.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
