"""Explanations, decisions and editing instructions that are said again, perhaps in other words."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from docedit.memory.patterns.model import Pattern, Sighting, counted
from docedit.memory.secrets import HIDDEN
from docedit.memory.sessions.model import USER, SessionRecord
from docedit.memory.terms import abridged, denies, is_question, stems, subject
from docedit.text.regex import lazy_regex
from docedit.text.words import sentences

_LONGEST_SENTENCE = 600
_MOST_PER_SESSION = 400
_LEAST_EXPLAINED = 5
_CODE = lazy_regex(r"```.*?(?:```|\Z)", re.DOTALL)
_PASTED = lazy_regex(r"[A-Z]\w*(?:Error|Exception):|Traceback|\S:\d+\b|\", line \d|[{};]$|^[/<$>|#]")
_OPENER = r"^\W*(?:(?:ok|okay|now|no|yes|so|and|also|then|next|again|please|just|ultra|remember)\b\W+)*"
_REQUEST = lazy_regex(
    _OPENER + r"(?:(?:can|could|would|will) you|i (?:want|need|would like)|i'd like|let'?s|go|thanks?|add|build|change"
    r"|check|commit|continue|convert|correct|create|debug|delete|deploy|do|don't|expand|explain|find|finish|fix|give"
    r"|help|implement|improve|insert|keep|list|look|make|move|put|read|refactor|remove|rename|rephrase|replace|review"
    r"|reword|rewrite|run|say|set|shorten|show|simplify|start|summari[sz]e|take|tell|tighten|translate|try|turn|update"
    r"|use|write)\b",
    re.IGNORECASE,
)
_EXPLAINING = lazy_regex(r"\b(?:works? (?:by|like|as follows)|the way \w+|is because|means that)\b", re.IGNORECASE)
_CHOICE = lazy_regex(
    rf"(?:{_OPENER}|\b(?:let'?s|let us|we'?ll|we|i'?ll|will|should|always|decided to|agreed to|i'?d rather) )"
    r"(?:use|go with|stick (?:with|to)|switch to|pick|choose)\b"
    r"|\b(?:prefer|chose|going with|went with|decided (?:on|to|that)?|settled on|decision:)"
    rf"|(?:{_OPENER}|\b(?:we|you|i|should|must) )(?:always|never(?! mind))\b"
    rf"|{_OPENER}(?:don't|do not|avoid|stop using)\b",
    re.IGNORECASE,
)
_LEAD_IN = lazy_regex(
    r"^(?:(?:as|like) i (?:said|mentioned|told you|explained)[^,:]{0,20}"
    r"|again|(?:ultra )?remember|reminder|fyi|note)[,:] ",
    re.IGNORECASE,
)
# The speaker's own state is no knowledge about the project.
_MUSING = lazy_regex(r"^\W*(?:\w+, )?(?:i|hmm+|ugh|oh|not sure|no idea|sorry|maybe)\b", re.IGNORECASE)
# What follows is the rejected option, the place or the reason.
_CHOICE_ENDS = lazy_regex(
    r"[,;(—]|\s(?:instead|rather|over|not|never|for|because|since|as|so|in|on|when|here|there|again|everywhere)\b",
    re.IGNORECASE,
)
_FILLER = stems("again also always anyway bit here just like make never now please really remember reminder said thing")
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


class _Said(NamedTuple):
    sighting: Sighting
    turn: int
    about: frozenset[str]
    denied: bool


def repeated_sayings(sessions: Sequence[SessionRecord]) -> list[Pattern]:
    instructions = alike_instructions([session for session in sessions if session.file])
    decisions = _grouped(_sentences(sessions, _decided), _one_within_other)
    return [*_repeated_explanations(sessions), *counted("instruction", instructions), *counted("decision", decisions)]


def _repeated_explanations(sessions: Sequence[SessionRecord]) -> list[Pattern]:
    """Sentences that recur in the very same turns are one explanation."""
    statements = list(_sentences(sessions, _explained))
    turns = {said.sighting: said.turn for said in statements}
    together = defaultdict(list)
    for pattern in counted("explanation", _grouped(statements, _mostly_shared)):
        together[tuple((sighting.session, turns[sighting]) for sighting in pattern.sightings)].append(pattern)
    return [
        group[0]._replace(subject=abridged(" ".join(pattern.subject for pattern in group), _LONGEST_SENTENCE))
        for group in together.values()
    ]


def alike_instructions(sessions: Sequence[SessionRecord]) -> Iterator[tuple[str, Sighting]]:
    return _grouped(_sentences(sessions, _asked), _mostly_shared)


def say_the_same(first: str, second: str) -> bool:
    """By any of the three measures, so that a verdict holds however the thing is next worded."""
    if _is_against(first) != _is_against(second):
        return False
    chosen = _decided(USER, first), _decided(USER, second)
    return _one_within_other(*chosen) if all(chosen) else _mostly_shared(_asked(USER, first), _asked(USER, second))


def kind_of(instruction: str) -> str:
    """One of the usual kinds of edit, or empty."""
    return next((kind for kind, cue in _CUES.items() if cue.search(instruction)), "")


def _explained(speaker: str, sentence: str) -> frozenset[str]:
    is_statement = not (is_question(sentence) or any(cue.search(sentence) for cue in (_REQUEST, _PASTED, _MUSING)))
    # An assistant repeats many a stock phrase, so its words must show that they explain.
    explains = _EXPLAINING.search(sentence) or (speaker == USER and not _CHOICE.search(sentence))
    about = _about(sentence) if is_statement and explains else frozenset()
    return about if len(about) >= _LEAST_EXPLAINED else frozenset()


def _chosen(sentence: str) -> str:
    if is_question(sentence) or not (cue := _CHOICE.search(sentence.replace("’", "'"))):
        return ""
    return _CHOICE_ENDS.split(sentence[cue.end() :].strip(" :,"))[0]


def _decided(speaker: str, sentence: str) -> frozenset[str]:
    return _about(_chosen(sentence) if speaker == USER else "")


def _asked(speaker: str, sentence: str) -> frozenset[str]:
    """Its meaningful words, less those that only say where."""
    if speaker != USER:
        return frozenset()
    for kind in _SYNONYMS:
        sentence = _CUES[kind].sub(kind, sentence)
    return _about(sentence) - _INCIDENTAL


def _is_against(sentence: str) -> bool:
    """A denial counts only up to the choice: "use tabs, not spaces" is for tabs."""
    chosen = _chosen(sentence)
    start = sentence[: sentence.index(chosen) + len(chosen)] if chosen else sentence
    return denies(start) or "stop using" in start.casefold()


def _without_lead_in(sentence: str) -> str:
    rest = _LEAD_IN.sub("", sentence)
    return rest if rest == sentence or not rest.partition(" ")[0].islower() else rest[0].upper() + rest[1:]


def _about(text: str) -> frozenset[str]:
    return frozenset(subject(text) - _FILLER)


def _sentences(sessions: Sequence[SessionRecord], gist: Callable[[str, str], frozenset[str]]) -> Iterator[_Said]:
    for session in sessions:
        found = [
            _Said(Sighting(session.id, sentence), number, about, _is_against(sentence))
            for number, (speaker, text) in enumerate(session.turns)
            for sentence in map(_without_lead_in, sentences(_CODE.sub("", text)))
            if len(sentence) <= _LONGEST_SENTENCE and HIDDEN not in sentence
            if (about := gist(speaker, sentence))
        ]
        yield from found[-_MOST_PER_SESSION:]


def _grouped(
    statements: Iterable[_Said], alike: Callable[[frozenset[str], frozenset[str]], bool]
) -> Iterator[tuple[str, Sighting]]:
    """Each sentence under the first that is like it. Only those that share most words are compared."""
    leaders: list[_Said] = []
    holding: defaultdict[str, list[int]] = defaultdict(list)
    for said in statements:
        sharing = Counter(place for word in sorted(said.about) for place in holding[word])
        close = [leaders[place] for place, _ in sharing.most_common(5) if leaders[place].denied == said.denied]
        leader = next((other for other in close if alike(other.about, said.about)), None)
        if leader is None:
            leader = said
            for word in said.about:
                holding[word].append(len(leaders))
            leaders.append(said)
        yield leader.sighting.quote, said.sighting


def _mostly_shared(first: frozenset[str], second: frozenset[str]) -> bool:
    shared, fewer, more = len(first & second), *sorted((len(first), len(second)))
    # Between short texts, a word that differs is the point: British or American spelling.
    needed = fewer if fewer < _LEAST_EXPLAINED else max(4, 0.6 * fewer)
    return shared > 0 and shared >= needed and shared > 0.4 * more


def _one_within_other(first: frozenset[str], second: frozenset[str]) -> bool:
    return first <= second or second <= first
