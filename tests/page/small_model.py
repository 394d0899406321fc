"""`python -m tests.page.small_model …` is docedit with a scripted stand-in for the embedded model's weights."""

import json
import os

from docedit.cli import main
from docedit.models.base import Completion, Usage
from docedit.models.local.model import LocalModel


def complete(self, request, on_progress):
    """Gives back the line that it knows a fix for."""
    fixes = json.loads(os.environ["FIXES"])
    lines = request.messages[-1].text.splitlines()
    fixed = next(line.replace(old, new) for line in reversed(lines) for old, new in fixes.items() if old in line)
    return Completion(fixed, Usage())


if __name__ == "__main__":
    LocalModel.complete = complete
    main()
