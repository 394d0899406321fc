"""The second reading: one small call that asks what a rewrite has lost, changed or invented."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from docedit.assistant.loop import Caller
from docedit.checks.losses import citable
from docedit.checks.losses.asked import Instruction
from docedit.checks.losses.edited import EditedPassage
from docedit.checks.losses.findings import Finding
from docedit.checks.losses.mending import is_respelling
from docedit.errors import DoceditError
from docedit.harness.extract import BadReply
from docedit.harness.request import estimate_tokens
from docedit.markdown.patterns import INLINE_ADDRESS, URL
from docedit.text.regex import lazy_regex
from docedit.text.words import find_words, sentences, word_count

# In words that an edit takes out. With fewer, even one that was to reword is a correction or a changed value.
_FEWEST_WORDS = 2
# An edit under any other instruction must take out this many different words, and this share of its sentences.
_FEWEST_UNASKED, _LEAST_SHARE = 5, 0.2
# Sentences that grow by more than this factor are new text.
_MOST_GROWTH = 2
_MOST_COMPARED = 50
_CODE_OR_ADDRESS = lazy_regex(rf"(?s:`+.*?`+)|{INLINE_ADDRESS}|{URL}")


def rewrites_among(
    passages: Sequence[EditedPassage], sent: Collection[str], has_context: bool
) -> Iterator[EditedPassage]:
    """Those of each instruction that asks for other words, or that has led to them. `sent` is what is `citable`."""
    by_instruction = defaultdict[Instruction, list[EditedPassage]](list)
    for passage in passages:
        by_instruction[Instruction.of(passage.instruction)].append(passage)
    for instruction, own in by_instruction.items():
        # The reader does not see the context, and would take what comes from there for invented.
        is_update = has_context and instruction.follows_context(sent)
        if instruction.rewords or (not is_update and _says_it_again(own, instruction, sent)):
            yield from own


def read_again(passages: Sequence[EditedPassage], caller: Caller, budget: int) -> tuple[Finding, ...] | None:
    """None if they rewrite no prose, or if the reading fails, which a note then says. A call holds `budget` tokens."""
    passages = [
        passage for passage in passages if passage.is_prose and find_words(passage.old) != find_words(passage.new)
    ]
    old, new = _words(*(one.old for one in passages)), _words(*(one.new for one in passages))
    if not new or len(_lost(old, new)) < _FEWEST_WORDS:
        return None
    try:
        return tuple(dict.fromkeys(found for batch in _batches(passages, budget) for found in _read(batch, caller)))
    except (DoceditError, BadReply) as error:
        caller.transcript.notes.append(f"The second reading failed, so the meaning was not checked by a model: {error}")
        return None


def _says_it_again(passages: Sequence[EditedPassage], instruction: Instruction, sent: Collection[str]) -> bool:
    """Whether sentences have given way to others, which neither the instruction nor anything sent has supplied."""
    pairs = [passage for passage in passages if passage.old and passage.new]
    before, after = "\n\n".join(one.old for one in pairs), "\n\n".join(one.new for one in pairs)
    was, now = (Counter(sentences(_CODE_OR_ADDRESS.sub("", text), wrapped=True)) for text in (before, after))
    gone, come = " ".join((was - now).elements()), " ".join((now - was).elements())
    old, new = _words(gone), _words(come)
    lost, gained, said = _lost(old, new), new.keys() - old.keys(), passages[0].instruction
    if len({*lost} - {*_words(said)}) < _FEWEST_UNASKED or len(lost) < _LEAST_SHARE * old.total():
        return False
    is_deletion = not gained and instruction.removes_passage(is_whole_block=True)
    is_dictated = len(gained & {*_words(said)}) > len(gained) / 2
    is_update = not (citable(after) - citable(before)).isdisjoint({*sent, *citable(said)})
    has_same_size = 0 < word_count(come) <= _MOST_GROWTH * word_count(gone)
    return has_same_size and not (is_deletion or is_dictated or is_update)


def _words(*texts: str) -> Counter[str]:
    return Counter(word for text in texts for word in find_words(text.casefold()) if not word.isdigit())


def _lost(old: Counter[str], new: Counter[str]) -> list[str]:
    """The words that have neither moved nor been respelt."""
    gained = [*(new - old)][:_MOST_COMPARED]
    return [word for word in (old - new).elements() if not any(is_respelling(word, one) for one in gained)]


def _batches(passages: Sequence[EditedPassage], budget: int) -> Iterator[list[EditedPassage]]:
    batch, size = list[EditedPassage](), 0
    for passage in passages:
        tokens = estimate_tokens(passage.old + passage.new)
        if batch and size + tokens > budget:
            yield batch
            batch, size = [], 0
        batch.append(passage)
        size += tokens
    yield batch


def _read(passages: Sequence[EditedPassage], caller: Caller) -> Iterator[Finding]:
    from docedit.harness.short_calls import Remark, decode_list, reading_request

    remarks = decode_list(caller.complete(reading_request(passages)).text, "findings", Remark)
    if remarks is None:
        raise BadReply("its reply holds no findings")
    for remark in remarks:
        # The quotes decide where it belongs, since a model may miscount.
        named = passages[max(0, remark.number - 1) : remark.number]
        checked = (Finding.checked(remark.kind, remark.old, remark.new, remark.why, one) for one in (*named, *passages))
        if finding := next(filter(None, checked), None):
            yield finding
