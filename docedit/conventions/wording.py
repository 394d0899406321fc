"""Gathers the rules of wording that hold in a project."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from docedit.checks.page import AvoidedTerm, Wording
from docedit.errors import DoceditError
from docedit.memory import ProjectMemory
from docedit.project.settings import Settings


def wording_of(project: Path, settings: Settings) -> Wording:
    """Of two rules that disagree, the settings' holds over a remembered one, and a later one over an earlier."""
    remembered: list[AvoidedTerm] = []
    # An edit reports a fault of memory's when it recalls.
    with suppress(DoceditError):
        facts = ProjectMemory(project).edits.facts_with_terms() if settings.memory else []
        remembered = [AvoidedTerm(avoided, written, fact.id) for fact in facts for avoided, written in fact.terms]
    terms: dict[str, AvoidedTerm] = {}
    for term in (*remembered, *(AvoidedTerm(*map(str.strip, pair)) for pair in settings.terms.items())):
        terms.pop(term.written.casefold(), None)
        terms[term.avoided.casefold()] = term
    if not settings.vale:
        return Wording(tuple(terms.values()))
    from docedit.conventions.vale import vale_findings

    return Wording(tuple(terms.values()), partial(vale_findings, project))
