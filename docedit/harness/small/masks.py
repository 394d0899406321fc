"""Hides addresses, tags, templates and formulas behind short tokens, so that the model cannot garble them."""

import re
from itertools import count

from docedit.harness.small.assignment import Declined
from docedit.markdown.inline import syntax_in
from docedit.text.changeset import ChangeSet, Edit, Span

# A shorter one is copied safely, and helps the model to understand its sentence. So does inline code.
_LEAST_LENGTH = 16
_WIKILINK = re.compile(r"\[\[(?P<page>[^\[\]|\n]*)\|(?P<words>[^\[\]\n]*)\]\]")
_TOKEN = re.compile(r"\{\d+\}")


class Masked:
    def __init__(self, text: str, mdx: bool = False) -> None:
        self._hidden: dict[str, str] = {}
        self._wikilinks: dict[str, str] = {}
        tokens = (token for number in count(1) if (token := f"{{{number}}}") not in text)
        edits = []
        for (start, end), kind in syntax_in(text, mdx):
            is_link = text.startswith("](", start)
            # A wikilink with words of its own is shown as an ordinary link, which the model knows better.
            if kind == "addresses" and (wikilink := _WIKILINK.match(text, start)):
                edits.append(Edit(*wikilink.span(), f"[{wikilink['words']}]({(token := next(tokens))})"))
                self._wikilinks[token] = wikilink["page"]
                continue
            if edits and start < edits[-1].end:
                continue
            span = Span(start + 2 * is_link, end)
            if kind != "code" and (is_link or end - start >= _LEAST_LENGTH):
                edits.append(Edit(*span, next(tokens)))
                self._hidden[edits[-1].text] = span.of(text)
        self.text = ChangeSet.of(text, edits).apply(text)

    def restore(self, rewritten: str) -> str:
        for token, hidden in self._hidden.items():
            if token not in rewritten:
                raise Declined(f"The model lost {hidden}.", missing=token)
        if set(_TOKEN.findall(rewritten)) - set(_TOKEN.findall(self.text)):
            raise Declined("The model made up a link.")
        for token, page in self._wikilinks.items():
            link = re.search(rf"\[([^\[\]]*)\]\({re.escape(token)}\)", rewritten)
            if link is None:
                raise Declined(f"The model lost the link to {page}.", missing=token)
            rewritten = f"{rewritten[: link.start()]}[[{page}|{link[1]}]]{rewritten[link.end() :]}"
        return _TOKEN.sub(lambda token: self._hidden.get(token[0], token[0]), rewritten)
