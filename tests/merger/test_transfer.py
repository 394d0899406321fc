import pytest

from docedit.markdown.document import Document
from docedit.merger.operations import Operation
from docedit.merger.problems import Refusal
from docedit.merger.transfer import transfer


def moved(source, destination, suffix=".md", **fields):
    operation = Operation.model_construct(number=1, op="move" if "find" in fields else "move_section", **fields)
    result = transfer(Document(source, suffix), Document(destination, suffix), operation)
    assert result.problems == ([], [])
    return result.leaving.apply(source), result.arriving.apply(destination)


PAGE = "# A\n\n## B\n\nText.\n\n### C\n\nMore.\n\n## D\n"


@pytest.mark.parametrize(
    ("destination", "fields", "result"),
    [
        ("", {}, "# B\n\nText.\n\n## C\n\nMore.\n"),
        ("---\ntitle: X\n---\n", {}, "---\ntitle: X\n---\n\n## B\n\nText.\n\n### C\n\nMore.\n"),
        ("# X\n\n### Y", {}, "# X\n\n### Y\n\n## B\n\nText.\n\n### C\n\nMore."),
        (
            "# X\n\n### Y\n",
            {"anchor": "Y", "position": "before"},
            "# X\n\n### B\n\nText.\n\n#### C\n\nMore.\n\n### Y\n",
        ),
        ("# X\n", {"anchor": "# X"}, "# X\n\n## B\n\nText.\n\n### C\n\nMore.\n"),
    ],
)
def test_heading_levels_fit_their_new_place(destination, fields, result):
    assert moved(PAGE, destination, heading="## B", **fields) == ("# A\n\n## D\n", result)


def test_no_heading_goes_below_level_six():
    with pytest.raises(Refusal, match="level 6"):
        moved(PAGE, "###### X\n", heading="B", anchor="X")


def test_a_section_takes_what_it_uses():
    source = (
        "# A\n\n[both]\n\n## B\n\n[both] [own][] HTML[^1]\n\n## C\n\n"
        "[both]: /both\n[own]: /own\n[deep]: /deep\n[unused]: /unused\n\n[^1]: See [deep].\n\n*[HTML]: Markup\n"
    )
    assert moved(source, "", heading="B") == (
        "# A\n\n[both]\n\n## C\n\n[both]: /both\n[unused]: /unused\n",
        "# B\n\n[both] [own][] HTML[^1]\n\n[both]: /both\n[own]: /own\n[deep]: /deep\n\n"
        "[^1]: See [deep].\n\n*[HTML]: Markup\n",
    )


def test_definitions_that_the_page_needs_stay():
    source = "# A\n\n[a] [b]\n\n## B\n\n[b]\n\n[a]: /a\n[b]: /b\n"
    assert moved(source, "", heading="B") == ("# A\n\n[a] [b]\n\n[a]: /a\n[b]: /b\n", "# B\n\n[b]\n\n[b]: /b\n")


def test_a_label_that_is_taken_is_replaced():
    source = "# A\n\n## B\n\n[x] [t][x] [same][^1]\n\n[x]: /mine\n[same]: /same\n[^1]: Mine.\n"
    destination = "# Z\n\n[x] [same][^1]\n\n[x]: /theirs\n[same]: /same\n[^1]: Theirs.\n"
    assert moved(source, destination, heading="B")[1] == (
        "# Z\n\n[x] [same][^1]\n\n## B\n\n[x][x-2] [t][x-2] [same][^2]\n\n[x-2]: /mine\n[^2]: Mine.\n\n"
        "[x]: /theirs\n[same]: /same\n[^1]: Theirs.\n"
    )


def test_a_section_takes_its_labels_markers_and_imports():
    source = "import T from './t';\nimport U from './u';\n\n# A\n\n(b)=\n## B\n\n<T />\n\n/@puffin: go on @/\n\n## C\n"
    assert moved(source, "# Z\n", ".mdx", heading="B") == (
        "import T from './t';\nimport U from './u';\n\n# A\n\n## C\n",
        "import T from './t';\n\n# Z\n\n(b)=\n## B\n\n<T />\n\n/@puffin: go on @/\n",
    )


def test_no_name_is_imported_twice():
    own, other = "import U, { T, V as W } from 'x'\n\n", "import { T } from 'x'\n\n# Z\n"
    section = "## B\n\n%s<T /> <W />\n"
    for source in (own + section % "", section % own):
        _, arrived = moved(source, other, ".mdx", heading="B")
        assert arrived == f"import U, {{ V as W }} from 'x'\n\n{other}\n{section % ''}"
    assert moved(section % own, own + "# Z\n", ".mdx", heading="B")[1] == f"{own}# Z\n\n{section % ''}"


def test_an_import_in_a_section_also_stays_if_its_page_uses_it():
    section = "## B\n\nimport T from './t'\n\n<T />\n"
    assert moved(f"{section}\n## C\n\n<T />\n", "# Z\n", ".mdx", heading="B") == (
        "import T from './t'\n\n## C\n\n<T />\n",
        f"# Z\n\n{section}",
    )


def test_list_items_join_a_list():
    assert moved("1. a\n2. b\n3. c\n", "1. x\n2. y\n", find="b", anchor="x") == ("1. a\n2. c\n", "1. x\n2. b\n3. y\n")
    assert moved("One.\n\nTwo.\n", "# Z\n", find="Two.") == ("One.\n", "# Z\n\nTwo.\n")


def test_a_variable_that_stays_behind_is_named():
    source = Document("---\nproduct: X\n---\n\n## B\n\n{{ page.product }} {{ site.name }}\n")
    result = transfer(source, Document(""), Operation.model_construct(number=1, op="move_section", heading="B"))
    assert [(problem.severity, "uses product" in problem.message) for problem in result.problems[1]] == [
        ("warning", True)
    ]
