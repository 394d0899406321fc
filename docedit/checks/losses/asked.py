"""Whether an instruction asked for a fact to change or go. Its word lists only hold back a warning."""

import re
from collections.abc import Collection
from functools import lru_cache

from docedit.checks.losses.facts import Fact, FactKind
from docedit.checks.losses.numbers import NUMBER, numbers_in_words, value_of
from docedit.checks.losses.wording import key_of
from docedit.text.names import NAME
from docedit.text.regex import lazy_regex
from docedit.text.words import find_words

_CLAUSE = lazy_regex(r"[.;!?,](?:\s|$)|\n| but | while |(?=\b(?:without|keep|keeping|don't|do not)\b)")
_KEEPS = lazy_regex(r"\b(?:keep|keeping|preserve|retain|leave(?!.* out)|without(?! the)|don't|do not|never|stays?)\b")
_REMOVES = (
    r"\b(?:remove|delete|drop|omit|strip|erase|unlink|get rid of|(?:take|leave|cut)\b.*\bout|cut(?!.* (?:by|to|down))"
    r"|lösch|entfern|streich|supprim|enl[eè]ve|elimin|borra|quita|удал|убер)|削除|消して|删除|删掉|삭제"
)
_CHANGES = r"\b(?:change|update|correct|fix|bump|replace|set|convert|swap|rename|point|raise|lower|round)\b"
_TRANSLATES = r"translat|locali[sz]e|übersetz|tradu[cizt]|перев[еео]д|翻[訳译]|번역"
_REWORDS = (
    r"\b(?:short(?:en|er)|tight|concise|condens|compress|trim|re-?(?:word|phras|writ)|paraphras|simpl(?:if|er)|clarif"
    r"|clear(?:er|ly)|clarity|plain(?:er|ly| \w+(?:ish|ge|ds))|polish|streamlin|merg|combin|consolidat|readab|wordy"
    r"|verbose|brief|succinct|terse"
    r"|friendl|(?:in)?formal|tone|voice|flow|copy-?edit|wording|cut\b.* (?:by|to|down)|kürz|umformul|raccourc|reformul"
    r"|acort|сократ)|短く|简化|缩短"
)
_PROOFREADS = r"typo|spell|grammar|proofread|punctuat|tippfehler|опечат|誤字|错别字"
# With these, a rewrite is to say something new.
_ADDS = (
    r"\b(?:add|mention|expand|update|so (?:that )?it says"
    r"|to (?:say|match|reflect|cover|describe|explain|use|include))\b"
)
_FOLLOWS = r"\b(?:update|up.to.date|sync|match|reflect|follow|diff|changes?\b(?! the)|stale|outdated|according)"
_NOUNS: dict[FactKind, str] = {
    "number": "number|figure|version|date|year|value|price|port|limit|timeout|count|total|percentage|unit",
    "link": "(?:un|hyper)?link|url|address|image|badge|reference",
    "inline code": "code|command|flag|option|variable|identifier|name|path|backtick|typo",
    "code block": "code|example|snippet|listing|sample",
    "table row": "row|table",
    "footnote": "footnote|note",
}


def names_in(text: str) -> set[str]:
    """Its words, spelt so that `--dry-run`, `dry_run` and `dryRun` are one."""
    return {re.sub("[-_]", "", name).casefold() for name in set(NAME.findall(text))}


class Instruction:
    def __init__(self, text: str) -> None:
        clauses = _CLAUSE.split(text.casefold().replace("’", "'"))
        # "Shorten it, but keep the 30 days" names a fact without giving it up.
        self.words = "\n".join(clause for clause in clauses if not _KEEPS.search(clause))
        self.vocabulary = set(find_words(re.sub(r"\b'[a-z]\b", "", self.words)))
        self.translates, self.proofreads = self.says(_TRANSLATES), self.says(_PROOFREADS)
        self.gives_value = self.says(r"\b(?:to|is|now|be|on|says?) \W?v?\d")
        is_plain = not self.says(_ADDS)
        # It asks for the same in other words.
        self.rewords = self.translates or (is_plain and self.says(_REWORDS))
        # So far as is known, it asks for no other meaning.
        self.keeps_meaning = self.rewords or (is_plain and self.proofreads) or not self.words.strip()

    @staticmethod
    @lru_cache(100)
    def of(text: str) -> "Instruction":
        return Instruction(text)

    def follows_context(self, sent: Collection[str]) -> bool:
        """Whether other files may be what says how the text is to change."""
        return bool(sent) and (not self.words.strip() or self.says(_FOLLOWS))

    def mentions(self, words: str) -> bool:
        """In any of their forms. Under a plain request to reword, a word such as "more" counts only in quotes."""
        keys = set(map(key_of, self.vocabulary)) - {""}
        plain = self.vocabulary if not self.keeps_meaning else re.findall(r"[\"'`](\w+)", self.words)
        return any(key_of(word) in keys or word in plain for word in find_words(words.casefold()))

    def says(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.words))

    def names(self, fact: Fact) -> bool:
        if fact.kind == "number":
            # The length that a text should be cut to is no fact of it.
            words = re.sub(r"\w+%? (?:words?|sentences?|lines?|paragraphs?|bullets?|shorter)\b", "", self.words)
            return fact.key in (*map(value_of, NUMBER.findall(words)), *(value for _, value in numbers_in_words(words)))
        key = fact.key.split("|")[fact.key.startswith("|")] if fact.kind == "table row" else fact.key.rstrip(":")
        # Code such as `this` or `it` is also an everyday word.
        quotes = r"[`\"']" if key.isalpha() and len(key) <= 4 and fact.kind == "inline code" else ""
        return (
            bool(key)
            and key.casefold() in self.words
            and self.says(rf"(?<![\w/-]){quotes}{re.escape(key.casefold())}(?![\w-])")
        )

    def removes_kind(self, kind: FactKind) -> bool:
        """As in "drop the links"."""
        return self.says(rf"(?:{_REMOVES})\w*(?: [\w']+){{0,3}} (?:{_NOUNS[kind]})(?:e?s)?\b") or (
            kind == "link" and self.says(r"\bunlink")
        )

    def changes_kind(self, kind: FactKind) -> bool:
        """As in "update the version". One that gives the number asks for that change alone."""
        if kind == "number" and self.gives_value:
            return False
        return self.says(rf"{_CHANGES}.*\b(?:{_NOUNS[kind]})(?:e?s)?\b")

    def removes_passage(self, is_whole_block: bool) -> bool:
        """As in "delete this". Part of a block goes on request only where the request is for such a part."""
        part = "" if is_whole_block else r".*\b(?:sentence|clause|line|mention|part|bit|remark|column)"
        return self.says(f"(?:{_REMOVES}){part}")
