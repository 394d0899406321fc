"""What an editing instruction asks for, whatever its wording."""

import re

from docedit.memory.likeness import subject
from docedit.memory.terms import stems
from docedit.text.regex import lazy_regex

# With these, the words that say what to do say it all.
_SYNONYMS = {
    "shorten": "short|tighten|trim|condense|concise|brief|cut down",
    "expand": "expand|elaborate|longer|flesh out|more detail",
    "summarise": "summar",
    "simplify": "simpl|plainer",
    "rewrite": "rewrit|rephras|reword|polish",
}
_OTHER_KINDS = {
    "translate": "translat",
    "change the tone": "tone|formal|informal|casual|friendl|polite",
    "correct spelling or grammar": "typo|spelling|grammar|proofread",
    "reorder": "reorder|restructur|reorgani|move",
    "delete": "delete|remove",
}
_CUES = {kind: lazy_regex(rf"\b(?:{cue})\w*", re.IGNORECASE) for kind, cue in (_SYNONYMS | _OTHER_KINDS).items()}
_INCIDENTAL = stems("""
above again below bit change conclusion convert correct doc document everything everywhere file fix intro introduction
little make part paragraph section switch text throughout whole
""")


def kind_of(instruction: str) -> str:
    """One of the usual kinds of edit, or empty."""
    return next((kind for kind, cue in _CUES.items() if cue.search(instruction)), "")


def request_in(instruction: str) -> frozenset[str]:
    """Its meaningful words, less those that only say where."""
    for kind in _SYNONYMS:
        instruction = _CUES[kind].sub(kind, instruction)
    return frozenset(subject(instruction) - _INCIDENTAL)
