"""Reading and selecting the text in the editor, and waiting for what is not on the page."""

import time
from pathlib import Path

PATIENCE_MS = 40_000
# `make page` installs it.
_AXE = Path(__file__).parents[2] / "web/node_modules/axe-core/axe.min.js"
_SERIOUS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 90)}: ${node.any[0]?.message}`))"""
# The text nodes of each line, without the words and buttons that are only shown in it.
_LINES = """[...document.querySelectorAll(".sheet .cm-line")].map((line) => {
    const walker = document.createTreeWalker(line, NodeFilter.SHOW_TEXT), nodes = [];
    while (walker.nextNode()) nodes.push(walker.currentNode);
    return nodes.filter((node) => !node.parentElement.closest(".aside, .cm-placeholder"));
})"""
_SELECT = """async ([text, whole]) => {
    const textBeforeCursor = () => {
        const range = getSelection().getRangeAt(0).cloneRange();
        range.setStart(document.querySelector(".sheet .cm-content"), 0);
        return range.toString();
    };
    for (const nodes of LINES) {
        const start = nodes.map((node) => node.data).join("").indexOf(text);
        const place = (at) => {
            const node = nodes.find((node) => (at -= node.length) <= 0);
            return [node, at + node.length];
        };
        if (start < 0) continue;
        getSelection().setBaseAndExtent(...place(whole ? start : start + text.length), ...place(start + text.length));
        const wanted = textBeforeCursor();
        await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
        // A redraw at that very moment puts the editor's own selection back.
        return textBeforeCursor() === wanted;
    }
}""".replace("LINES", _LINES)


def soon(look, wanted, seconds=PATIENCE_MS / 1000):
    deadline = time.monotonic() + seconds
    while (seen := look()) != wanted and time.monotonic() < deadline:
        time.sleep(0.05)
    assert seen == wanted, seen


def serious_faults(page):
    if page.evaluate("typeof axe") == "undefined":
        page.evaluate(_AXE.read_text())
    return page.evaluate(_SERIOUS)


def editor_text(page):
    return page.evaluate(f'{_LINES}.map((nodes) => nodes.map((node) => node.data).join("")).join("\\n")')


def select(page, text, whole):
    page.get_by_role("textbox", name="Document").focus()
    soon(lambda: page.evaluate(_SELECT, [text, whole]), True)
