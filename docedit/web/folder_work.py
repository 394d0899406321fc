"""The state of the one instruction over a folder, and of the one question, that a launch works on at a time."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from docedit.job import Job
from docedit.proposals.outcome import Outcome

if TYPE_CHECKING:
    from docedit.engine.workspace import Answer, Plan

# Their names among the calls. No file's name starts with a slash.
FOLDER_CALL, QUESTION_CALL = "/folder", "/question"


@dataclass
class FolderRun:
    folder: Path
    job: Job
    # Each step sets its own: the cost, what the model proposes, and what was written of that.
    plan: "Plan | None" = None
    proposed: Outcome | None = None
    written: Outcome | None = None


@dataclass
class Question:
    words: str
    answer: "Answer | None" = None
