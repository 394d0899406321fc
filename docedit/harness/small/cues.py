"""The words by which an instruction is understood: English, and the commonest German, French and Spanish ones."""

import re


def _any_of(words: str) -> re.Pattern[str]:
    """Alternatives are parted by white space, and `_` stands for a space within one."""
    return re.compile(r"(?<!\w)(?:" + "|".join(words.split()).replace("_", r"\s+") + r")(?!\w)", re.IGNORECASE)


# What to do.
REMOVE = _any_of(
    r"""delete remove drop cut(?:_out)? erase omit scrap strike(?:_out)? get_rid_of (?:take|leave)(?:_(?:it|this))?_out
    lösch\w* entfern\w* streich\w* supprim\w+ enl[eè]v\w+ effac\w+ elimin[ae]r? borrar? quitar?"""
)
ADD = _any_of(r"add append insert include mention füge\w* ergänz\w+ ajout\w+ añad\w+ agreg\w+")
MOVE = _any_of(r"move put place swap verschieb\w+ déplac\w+ mueve")
SORT = _any_of(
    r"sort alphabeti[sz]e reorder order_(?:these|this|them|the|by) alphabetical(?:ly)? sortier\w+ trie[rz]? ordena"
)
REPLACE = _any_of(
    r"rename replace instead_of substitute ersetz\w+ umbenenn\w+ remplac\w+ renomm\w+ sustitu\w+ reemplaz\w+"
)
CORRECT = _any_of(
    r"""typos? spelling misspel\w+ spell-?check grammar grammatical punctuation proof-?read mistakes (?:fix|correct)$
    (?:fix|correct)_(?:this|these|it|(?:the_|any_)?errors) (?:repeated|doubled|duplicated?)_words?
    \w*fehler rechtschreibung grammatik orthographe fautes ortograf\w+ erratas"""
)
SHORTEN = _any_of(
    r"""shorten shorter concise\w* condense tighten trim wordy verbose brief(?:er)? succinct too_long summari[sz]e
    (?:\d+|one|two)_(?:words|sentences?)_or_(?:fewer|less) (?:to|under|most)_\d+_words kürze\w* raccourci\w* acorta"""
)
RESTYLE = _any_of(
    r"""tone (?:in)?formal\w* professional\w* polite\w* friendl\w+ casual\w* warmer softer simpl(?:ify|er)
    plain_\w+ clear(?:er|ly) clarify rephrase reword rewrite paraphrase improve polish voice tense
    (?:first|second|third)_person expand elaborate sound (?:more|less)_[a-z]+ nicer kinder
    umformul\w+ reformul\w+"""
)
RESHAPE = _any_of(r"turn convert make (?:re)?write format reformat merge join combine split break change")
WRITE = _any_of(r"write draft compose generate create schreib\w* écri\w+ rédig\w+ escrib\w+")
TRANSLATE = _any_of(r"translate übersetz\w+ tradui\w+ traduc\w+")
EXPLAIN = _any_of(r"^(?:explain|tell_me)(?!.*\b(?:here|more|better|simply)\b)")
REQUEST = _any_of(r"^(?:(?:can|could|would|will)_(?:you|we)|please|maybe)(?!_(?:tell|explain))")
ACTIONS = (REMOVE, ADD, MOVE, SORT, REPLACE, CORRECT, SHORTEN, RESTYLE, RESHAPE, WRITE)

# What to do it to.
SECTION = _any_of(r"(?:sub-?)?section chapter abschnitt kapitel sección")
PARAGRAPH = _any_of(r"paragraph note block text quote absatz paragraphe párrafo")
SENTENCE = _any_of(r"sentence (?:bit|part|remark|aside)(?=_(?:about|on)) satz phrase frase oración")
ENTRY = _any_of(r"item bullet(?:_point)? point step entry row line zeile punkt ligne fila línea")
COLUMN = _any_of(r"column spalte colonne columna")
TABLE = _any_of(r"table rows? columns? cells? tabelle tableau tabla")
LIST = _any_of(r"list bullet(?:s|ed)? items? steps? checklist liste lista")
CODE = _any_of(r"code snippet function script command query variable example config\w* json yaml toml sql")
HEADING = _any_of(r"(?:sub)?heading h[1-6] title überschrift titre título")
SHAPE = _any_of(
    r"(?:into|to|as|this|these|it|an?)_(?:(?:an?|one|two|three|single|numbered|bullet(?:ed)?|level_\d|separate|markdown)_)*"
    r"(?P<shape>list|bullets|points|steps|checklist|table|paragraphs?|prose|sentences?|(?:sub)?heading|h[1-6])"
)
MARKUP = _any_of(r"bold\w* unbold italics? emphasis links? url formatting markup backticks")

# Where.
EVERYWHERE = _any_of(
    r"""everywhere throughout globally (?:all|every)_(?:the_)?(?:mentions?|occurrences?|instances?|references?|uses?)
    (?:whole|entire|the|this)_(?:document|doc) (?:whole|entire)_file (?:the|this)_file(?!_\w)
    überall ganzen_dokument partout todo_el_documento"""
)
ABOVE = _any_of(r"above previous preceding oben ci-dessus arriba anterior")
BELOW = _any_of(r"below following next unten ci-dessous abajo siguiente")
START = _any_of(r"top start beginning first anfang début principio")
END = _any_of(r"bottom end last ende fin final")
BESIDE = _any_of(r"(?P<before>before|above|vor|avant|antes) after below nach après después")
DESCENDING = _any_of(r"descending reverse[d]? z_to_a z-a (?:largest|biggest|highest|most|longest|newest|latest)_first")
ASCENDING = _any_of(
    r"""ascending alphabeti\w+ numerical(?:ly)? a_to_z a-z
    (?:smallest|lowest|least|fewest|shortest|oldest|earliest|cheapest)_first"""
)

AND_THEN = _any_of(r"and then und et y")
NEGATION = _any_of(
    r"(?:not|no)(?!_\w+_than) never none nobody nothing cannot without \w+n['’]t nicht kein\w* pas jamais nunca"
)
EXCEPTION = _any_of(r"but except unless keep only if don['’]t do_not never aber außer mais sauf pero excepto")
COMPARISON = _any_of(r"(?!(?:inter|requ|sugg|manif|dig)est)\w{3,}est most least total average sum")
WORD_LIMIT = _any_of(r"(?P<limit>\d+)_words")
