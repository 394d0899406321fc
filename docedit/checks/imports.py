"""MDX components that are used and not imported."""

import re
from collections.abc import Iterator

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.page import CheckedPage
from docedit.text.changeset import Span
from docedit.text.regex import lazy_regex

_SCRIPT = lazy_regex(r"^(?:import|export) ", re.MULTILINE)
_COMPONENT = lazy_regex(r"<([A-Z]\w*)")


def missing_imports(page: CheckedPage) -> Iterator[Diagnostic]:
    """A site may offer components to every page, so one counts only where an edit takes its import away."""
    structure, text = page.structure, page.structure.text
    scripts = (block.span.of(text) for block in structure.blocks_with(_SCRIPT) if block.kind == "script")
    known = {name for script in scripts for name in re.findall(r"\w+", script)}
    for use in _COMPONENT.finditer(text):
        if use[1] not in known and not structure.in_code(use.start()):
            message = f"`<{use[1]}>` is still used, but its import is gone; keep that line"
            yield Diagnostic(
                "missing import", message, "error", span=Span(*use.span()), subject=use[1], is_certain=False
            )
