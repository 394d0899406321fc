"""The request for an answer from several documents, its reply, and the check of each citation."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Sequence

from pydantic import ValidationError

from docedit.harness.briefing import ShownPage, delimited, label, quoted, references
from docedit.harness.extract import BadReply, extract_object, without_thinking
from docedit.harness.quotes import lines_with
from docedit.harness.request import Message, Request, prompt
from docedit.harness.schema import question_schema
from docedit.harness.task import ContextFile
from docedit.text.regex import lazy_regex
from docedit.text.words import WORD, sentences
from docedit.value import Value

_SMALL_REPLY_TOKENS = 200
_NOT_HERE = lazy_regex(r"\W*(?:it is |it's )?not in these files", re.IGNORECASE)
_PLACE = lazy_regex(r"(?<![\w/.-])([\w./-]*\w\.[A-Za-z]\w*):(\d{1,9})\b")
_QUOTE_AFTER = lazy_regex(r"[^\w\n\"“]{0,6}[\"“]([^\"”\n]+)[\"”]")
# In characters. A shorter sentence could stand in a page by chance.
_SHORTEST_COPIED = 16


class Citation(Value, frozen=True):
    file: str
    line: int
    quote: str = ""
    # Why it fails its check. Empty if it holds.
    fault: str = ""


class QuestionReply(Value, frozen=True):
    found: bool = True
    answer: str = ""
    citations: tuple[Citation, ...] = ()
    read: tuple[str, ...] = ()
    search: tuple[str, ...] = ()

    @property
    def asks_to_read(self) -> bool:
        return bool(self.read or self.search) and not self.answer.strip()


def question_request(
    question: str, listing: str, pages: Sequence[ShownPage], context: Sequence[ContextFile], guidance: Sequence[str]
) -> Request:
    shared = [*references(context), *([delimited(label("question_map"), listing)] if listing else [])]
    shared += numbered_texts(pages)
    text = "\n\n".join((*shared, *guidance, label("asked", text=question)))
    return Request(prompt("question.md"), (Message("user", text, len("\n\n".join(shared))),), question_schema())


def numbered_texts(pages: Sequence[ShownPage]) -> list[str]:
    return [delimited(label("document", name=quoted(page.name)), _numbered(page)) for page in pages]


def small_request(question: str, pages: Sequence[ShownPage]) -> Request:
    texts = (part.of(page.document.text).strip() for page in pages for part in page.spans)
    text = "\n\n".join((*texts, label("asked", text=question)))
    return Request(prompt("question-small.md"), (Message("user", text),), max_tokens=_SMALL_REPLY_TOKENS)


def decode_answer(text: str) -> QuestionReply:
    """Plain prose is an answer too. Raises BadReply."""
    text = without_thinking(text).strip()
    data = extract_object(text, tuple(QuestionReply.model_fields))
    if data is None and not text:
        raise BadReply("it is empty")
    data = {"answer": text} if data is None else {key: value for key, value in data.items() if value is not None}
    try:
        reply = QuestionReply.model_validate(data)
    except ValidationError as error:
        raise BadReply(f"{' '.join(map(str, error.errors()[0]['loc']))}: {error.errors()[0]['msg']}") from None
    if reply.found and not (reply.answer.strip() or reply.asks_to_read):
        raise BadReply('it lacks "answer"')
    return reply.copy_with(found=False) if _NOT_HERE.match(reply.answer) else reply


def checked_citations(reply: QuestionReply, names: Collection[str], text_of: Callable[[str], str]) -> list[Citation]:
    """Those that the reply lists, and every other `file:line` in its answer."""
    citations = [cited.copy_with(file=posixpath.normpath(cited.file)) for cited in reply.citations]
    for place in _PLACE.finditer(reply.answer):
        # A name with spaces ends like this too.
        before, line = reply.answer[: place.end(1)], int(place[2])
        file = max((name for name in names if before.endswith(name) and len(name) > len(place[1])), key=len, default="")
        file = file or posixpath.normpath(place[1])
        is_document = file in names or any(name.endswith(posixpath.splitext(file)[1]) for name in names)
        if is_document and not any((cited.file, cited.line) == (file, line) for cited in citations):
            quote = _QUOTE_AFTER.match(reply.answer, place.end())
            citations.append(Citation(file=file, line=line, quote=quote[1] if quote else ""))
    faults = (
        _fault(cited, text_of(cited.file)) if cited.file in names else "no such file was given" for cited in citations
    )
    checked = (cited.copy_with(fault=fault) for cited, fault in zip(citations, faults, strict=True))
    return list(dict.fromkeys(checked))


def copied_sentences(answer: str, pages: Sequence[ShownPage]) -> Iterator[Citation]:
    """A small model cannot cite. But where it has copied a sentence, the place can be found."""
    for sentence in sentences(answer):
        if len(sentence) < _SHORTEST_COPIED:
            continue
        places = ((page.name, line) for page in pages for line in lines_with(sentence, page.document.text, page.name))
        if place := next(places, None):
            yield Citation(file=place[0], line=place[1], quote=sentence)


def _fault(citation: Citation, text: str) -> str:
    if not WORD.search(citation.quote):
        return "it has no quote to check"
    lines = list(lines_with(citation.quote, text, citation.file, near=citation.line))
    if citation.line in lines:
        return ""
    if not lines:
        return "the quote is not in that file"
    return f"the quote is on line {min(lines, key=lambda line: abs(line - citation.line))}"


def _numbered(page: ShownPage) -> str:
    pieces = []
    for part in page.spans:
        lines = part.of(page.document.text).removesuffix("\n").split("\n")
        numbered = enumerate(lines, page.document.lines.number(part.start))
        pieces.append("\n".join(f"{number}|{line}" for number, line in numbered if line.strip()))
    return "\n…\n".join(pieces)
