"""Reading a command that the program carries out itself, where a misreading would destroy text."""

import re

from docedit.harness.small import cues
from docedit.harness.small.job import Job
from docedit.harness.small.parts import part_at_marker, parts
from docedit.harness.small.passages import Passage
from docedit.harness.small.terms import best_match, terms, without
from docedit.text.changeset import Span

_CLAUSE_END = re.compile(r"[,;:.](?:\s|$)|\s[-–—]\s|\n| because | since ")
_ABOUT = re.compile(r"\b(?:about|on|mentioning|regarding|für|über|sur|sobre)\b", re.IGNORECASE)


def plain_command(job: Job, verb: re.Pattern[str]) -> tuple[str, str] | None:
    """The verb's clause without the verb, and the remarks around it. None if they limit it or ask for more."""
    clauses = _CLAUSE_END.split(job.wish)
    own = next((clause for clause in clauses if verb.search(clause)), None)
    if own is None or job.says(cues.EXCEPTION) or cues.NEGATION.search(verb.split(own)[0]):
        return None
    remarks = " ".join(clause for clause in clauses if clause is not own)
    if any(action.search(remarks) for action in cues.ACTIONS):
        return None
    return without(own, verb), without(remarks, cues.ABOVE, cues.BELOW)


def named_part(job: Job, passage: Passage, words: str) -> Span | None:
    """The whole sentence, item or row that `words` name. Words that name something within one do not count."""
    spans = parts(job.text, passage)
    noun = cues.SENTENCE if passage.kind == "paragraph" else cues.ENTRY
    description = without(words, noun, cues.LIST, cues.TABLE, cues.ABOVE, cues.BELOW)
    wanted = terms(description)
    if not spans:
        return None
    if not wanted:
        return part_at_marker(job, spans) if noun.search(words) or passage.kind != "paragraph" else None
    if noun.search(words) and not terms(without(description, cues.START, cues.END)):
        return spans[0] if cues.START.search(words) else spans[-1]
    match = best_match(wanted, [(span, span.of(job.text)) for span in spans])
    if match is None:
        return None
    found = terms(match.of(job.text))
    if named := noun.search(words):
        # "the sentence about X" may paraphrase; "X from the sentence" is not the sentence.
        if _ABOUT.match(words[named.end() :].strip()) and not terms(words[: named.start()]):
            return match
        return match if wanted <= found and not re.search(r"\b(?:from|in|of)\b", words[: named.start()]) else None
    return match if passage.kind != "paragraph" and wanted == found else None
