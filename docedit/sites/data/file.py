"""A parsed file, and the edits that change, add or remove one entry and leave every other byte."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from docedit.markdown.parser import FRONT_MATTER
from docedit.sites.data.parsing import Language, ParseError, parse
from docedit.sites.data.tree import ABSENT, Node
from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.regex import lazy_regex
from docedit.text.source import Lines, line_end, line_start

_LANGUAGES: dict[str, Language] = {
    **dict.fromkeys(("yml", "yaml", "pages"), "yaml"),
    **dict.fromkeys(("json", "canvas"), "json"),
    **dict.fromkeys(("ts", "mts", "cts"), "typescript"),
    **dict.fromkeys(("js", "mjs", "cjs", "jsx", "tsx"), "tsx"),
    **dict.fromkeys(("_redirects", "txt"), "lines"),
    "toml": "toml",
    "py": "python",
    "rst": "rst",
}
# What may follow an entry on its last line.
_REST_OF_LINE = lazy_regex(r"[ \t]*(,?)[ \t]*(?:(?:#|//).*)?$", re.MULTILINE)
_COMMENT = lazy_regex(r"(?<!\s)\s++((?:#|//).*|/\*(?s:.*?)\*/)")
_PLAIN_YAML = lazy_regex(
    r"(?!(?i:true|false|yes|no|on|off|null)$)(?:[^\W\d]|[./]|\d[\w.-]*(?:/|\.md))(?:[\w./ ()*-]|\S#)*"
)


def language_of(path: str) -> Language | None:
    return _LANGUAGES.get(path.rpartition("/")[2].rpartition(".")[2])


def end_of_nested(text: str, line: Span) -> int:
    """The end of this line, or of the last one under it that is indented more deeply."""
    depth = len(line.of(text)) - len(line.of(text).lstrip())
    nested = re.compile(rf"(?:\n[ \t]{{{depth + 1},}}\S.*)*").match(text, line.end)
    return nested.end() if nested else line.end


class DataFile:
    """`text` has plain line feeds. A file that does not parse has no values, and its `error` says why."""

    def __init__(self, path: str, text: str, language: Language | None = None) -> None:
        self.path, self.text, self.language = path, text, language or language_of(path) or "yaml"
        self._is_script = self.language in ("typescript", "tsx")
        self.root: Node = ABSENT
        self.error: ParseError | None = None
        try:
            self.root = parse(text, self.language)
        except ParseError as error:
            self.error = error

    @classmethod
    def of_front_matter(cls, text: str) -> "DataFile":
        """With the positions of the page's text."""
        if braced := re.match(r'(?s)\{\s*".*?\n\}', text):
            return cls("", braced[0], "json")
        front = FRONT_MATTER.match(text)
        language: Language = "toml" if front and front["yaml"] is None else "yaml"
        return cls("", "   " + text[3 : front.end(language)] if front else "", language)

    @cached_property
    def settings(self) -> Node:
        """The file's table. In a script, the largest that no other holds."""
        waiting, tables = [self.root], []
        for node in waiting:
            if node.kind == "table":
                tables.append(node)
            else:
                waiting += node.items
        return max(tables, key=lambda table: sum(1 for _ in table.walk()), default=ABSENT)

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text)

    def respelling(self, node: Node, value: str) -> Edit:
        return Edit(*node.span, self.written(value, node))

    def written(self, value: str, like: Node = ABSENT) -> str:
        """A string, in the quotes that `like` has if it can do with them. A part of another has none."""
        old = like.span.of(self.text)
        is_code = self._is_script or self.language == "python"
        if not like and is_code and self.text.count("'") > self.text.count('"'):
            old = "'"
        if like.holder.kind == "text":
            return json.dumps(value, ensure_ascii=False)[1:-1]
        if self.language == "rst" or (self.language == "lines" and not old.startswith('"')):
            return value.replace(" ", "%20") if self.path.endswith("_redirects") else value
        # A script's key may have no quotes.
        if like.kind == "text" and old == value:
            return old
        if old.startswith(("'", "`")) and not re.search(rf"[{old[0]}\\$]", value):
            return old[0] + value + old[0]
        is_plain = _PLAIN_YAML.fullmatch(value.replace("://", "/", old.count("://")))
        if self.language == "yaml" and is_plain and not old.startswith('"'):
            return value
        return json.dumps(value, ensure_ascii="\\u" in old)

    def copy(self, item: Node, values: Mapping[Node, str]) -> str:
        """An entry's text, with other values in place of some of its strings, and without its comments."""
        start, text = item.entry.start, item.entry.of(self.text)
        edits = [self.respelling(node, value) for node, value in values.items()]
        parts = [part for node in item.walk() for part in (node, node.key) if part and part.kind in ("text", "other")]
        for comment in _COMMENT.finditer(self.text, *item.entry):
            if not any(part.span.overlaps(Span(*comment.span(1))) for part in parts):
                edits.append(Edit(*comment.span(), ""))
        return ChangeSet.of(text, (Edit(edit.start - start, edit.end - start, edit.text) for edit in edits)).apply(text)

    def insertion(self, item: Node, entry: str, number: int = 0) -> list[Edit]:
        """Puts an entry after `item`, laid out as that is. `number` counts those that were put there before."""
        start, end = item.entry
        lead, rest = self.text[line_start(self.text, start) : start], _REST_OF_LINE.match(self.text, end)
        if not self._is_bracketed(item.holder):
            # TOML's `[[name]]` tables are set apart.
            gap = "\n\n" if self.text.startswith("[[", start) else "\n"
            # Of the dashes before a YAML entry, only that of its own list is repeated.
            lead = re.sub(r"-(?=.*-)" if item.holder.kind == "list" else "-", " ", lead)
            return [Edit(line_end(self.text, end), line_end(self.text, end), gap + lead + entry)]
        if lead.strip() or not rest:
            return [Edit(end, end, f", {entry}")]
        if not rest[0].strip(", \t"):
            return [Edit(end, end, f",\n{lead}{entry}")]
        if rest[1] or number:
            return [Edit(rest.end(), rest.end(), f"\n{lead}{entry}," if rest[1] else f",\n{lead}{entry}")]
        # The comma goes before the line's comment.
        return [Edit(end, end, ","), Edit(rest.end(), rest.end(), f"\n{lead}{entry}")]

    def filling(self, holder: Node, entry: str, is_last: bool = False) -> Edit:
        """Puts an entry at the start of a list or table, which may be empty."""
        start = holder.span.start
        if self._is_bracketed(holder):
            gap = re.match(r"\n[ \t]*|", self.text[start + 1 :])
            if gap and gap[0] and holder.items:
                return Edit(start + 1, start + 1, gap[0] + entry + "," * (not is_last))
            return Edit(start + 1, start + 1, entry if is_last else f"{entry}, ")
        if self.language == "lines" or entry.startswith("[["):
            start = line_start(self.text, holder.items[0].entry.start) if holder.items else 0
            return Edit(start, start, entry + "\n" * (1 + entry.startswith("[[")))
        if self.language == "yaml":
            start = holder.entry.start
        first = holder.items[0].entry.start if holder.items else start
        lead = " " * (first - line_start(self.text, first) + 2 * (not holder.items and self.language == "yaml"))
        return Edit(line_end(self.text, start), line_end(self.text, start), f"\n{lead}{entry}")

    def pair(self, key: str, value: str) -> str:
        sign = {"toml": " = ", "lines": " "}.get(self.language, ": ")
        return self.written(key) + sign + self.written(value)

    def table(self, values: Mapping[str, str]) -> str:
        """A member of a list of redirects."""
        if self.language == "toml":
            return "\n".join(("[[redirects]]", *(f"{key} = {self.written(value)}" for key, value in values.items())))
        keys = {key: key if self._is_script else self.written(key) for key in values}
        return "{" + ", ".join(f"{keys[key]}: {self.written(value)}" for key, value in values.items()) + "}"

    def listing(self, key: str, values: Sequence[str]) -> list[Edit]:
        """Gives a key of the front matter these values. Those that it has keep their bytes."""
        node, is_toml = self.settings[key], self.language == "toml"
        if node and not values:
            return [self.removal(node)]
        if node.kind == "list" and node.items:
            # A new value takes the place of one that goes, or else comes last.
            spare, last = [item for item in node.items if item.text not in values], node.items[-1]
            new = [value for value in values if value not in node.texts()]
            edits, gone = list(map(self.respelling, spare, new)), spare[len(new) :]
            for count, value in enumerate(new[len(spare) :]):
                edits += self.insertion(last, self.written(value, last), count)
            return edits + [self.removal(item, gone) for item in gone]
        inline = "[" + ", ".join(json.dumps(value, ensure_ascii=False) for value in values) + "]"
        if node:
            return [Edit(*node.span, inline if node.span.start < node.span.end else f" {inline}")]
        if self.language == "json":
            return [self.filling(self.settings, f'"{key}": {inline}')]
        block = "".join(f"\n  - {self.written(value)}" for value in values)
        entry = f"{key} = {inline}" if is_toml else f"{key}:{block}"
        if not self.text:
            return [Edit(0, 0, f"---\n{entry}\n---\n\n")]
        # In TOML, a key after a table's header would belong to that table.
        header = re.search(r"(?m)^\s*\[", self.text) if is_toml else None
        place = header.start() if header else len(self.text)
        return [Edit(place, place, f"{entry}\n")]

    def removal(self, item: Node, removed: Collection[Node] = ()) -> Edit:
        """It fits with the edits for the other entries that are `removed`."""
        (start, end), items = item.entry, item.holder.items
        first, rest, index = line_start(self.text, start), _REST_OF_LINE.match(self.text, end), items.index(item)
        is_last = all(later in removed for later in items[index + 1 :])
        # No comma may be left after the last entry, unless there is one now.
        has_own_comma = not is_last or len(items) == 1 or self.text.startswith(",", items[-1].entry.end)
        if rest and not self.text[first:start].strip(" \t-") and (has_own_comma or not self._is_bracketed(item.holder)):
            return Edit(first, min(rest.end() + 1, len(self.text)), "")
        if is_last:
            return Edit(items[index - 1].entry.end if index else start, end, "")
        return Edit(start, items[index + 1].entry.start, "")

    def inside(self, node: Node) -> Span:
        """A string without its quotes."""
        start, end = node.span
        return Span(start + 1, end - 1) if self.text.startswith(("'", '"', "`"), start) else node.span

    def _is_bracketed(self, node: Node) -> bool:
        is_header = self.language == "toml" and node.kind == "table" and self.text.startswith("[", node.span.start)
        return node.span.start < node.span.end and self.text.startswith(("[", "{"), node.span.start) and not is_header
