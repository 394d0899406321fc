"""Measures memory: what it keeps and finds, and what that costs."""

import os
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from unittest.mock import patch


@contextmanager
def own_home():
    """So that a benchmark's projects stay off the user's list."""
    with TemporaryDirectory() as home, patch.dict(os.environ, DOCEDIT_HOME=home):
        yield
