"""One finding of a check."""

from dataclasses import dataclass
from typing import Literal

from docedit.text.changeset import Span


@dataclass(frozen=True)
class Diagnostic:
    code: str
    message: str
    span: Span
    severity: Literal["error", "warning"] = "error"
    # What it is about, such as a link's target. Two texts' findings are compared by subject.
    subject: str = ""
    # False for what may be ordinary text, such as a lone `*`. It counts only where an edit makes it of sound text.
    is_certain: bool = True
