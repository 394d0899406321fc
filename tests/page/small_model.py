"""`python -m tests.page.small_model …` is docedit with a scripted stand-in for the embedded model's weights."""

import json
import os

from docedit.cli import main
from docedit.models.local.model import LocalModel
from tests.small.script import ScriptedModel


def corrected(passage):
    for old, new in json.loads(os.environ["FIXES"]).items():
        passage = passage.replace(old, new)
    return passage


if __name__ == "__main__":
    model = ScriptedModel("proofread", corrected)
    LocalModel.complete = lambda self, request, on_progress: model(request)
    main()
