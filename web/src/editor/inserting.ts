import { ensureSyntaxTree, syntaxTree } from "@codemirror/language";
import { EditorSelection, type EditorState, Facet } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import { toast } from "../controls";
import { currentMarkers } from "./markers";
import { selectedWords } from "./selection";

const OPENER = "/@puffin: ";
const CLOSER = " @/";
const PARSE_MS = 200;

type Span = { from: number; to: number };

/** Whether the engine heeds a marker in what Markdown takes for code. */
export const liveInCode = Facet.define<boolean, boolean>({ combine: (values) => values.includes(true) });

/** After the selection, if there is one. The cursor ends up where the instruction goes, in a marker that works.
 * Returns the instruction as it is written there. */
export function insertMarker(view: EditorView, instruction = ""): string {
  const { state } = view;
  const end = state.selection.main.empty ? state.selection.main.head : selectedWords(state).to;
  const words = { from: end, to: end };
  const meets = ({ from, to }: Span) => from < words.to && words.from < to;
  const code = state.facet(liveInCode) ? undefined : codeAt(state, end);
  const known = currentMarkers(view);
  const marker = [...known, ...(code ? [] : justTyped(state, words))].find(meets);
  if (marker) {
    const body = state.sliceDoc(marker.from, marker.to).replace(/ ?@\/$/, "");
    view.dispatch({ selection: { anchor: marker.from + body.length }, scrollIntoView: true });
    toast("A marker cannot hold another. The cursor is at the end of this one.");
  } else if (code) {
    const line = state.doc.lineAt(code.from);
    const indent = state.sliceDoc(line.from, code.from).replace(/[^>\t]/g, " ");
    if (code.name === "InlineCode") wrap(view, { from: code.to, to: code.to }, " ");
    else if (code.name === "FencedCode") wrap(view, { from: code.from, to: code.from }, "", `\n${indent}`);
    else wrap(view, { from: line.from, to: line.from }, "", "\n\n");
    toast("A marker inside code is plain text, so this one stands next to the code.");
  } else if (!state.doc.lineAt(words.from).text.trim()) {
    // Text right above or below would make one block with the marker, and stay joined once the marker is gone.
    const { doc } = state;
    const { number, text } = doc.lineAt(words.from);
    const hasText = (line: number) => line >= 1 && line <= doc.lines && doc.line(line).text.trim() !== "";
    wrap(view, words, hasText(number - 1) ? `\n${text}` : "", hasText(number + 1) ? "\n" : "");
  } else {
    const endsWord = end > 0 && /^\S(\s|$)/.test(state.sliceDoc(end - 1, end + 1));
    wrap(view, words, endsWord ? " " : "");
  }
  // Its closer would end the marker early.
  const insert = instruction.replace(/\s+/g, " ").replaceAll("@/", "@ /");
  if (insert) view.dispatch(view.state.replaceSelection(marker ? ` ${insert}` : insert), { userEvent: "input" });
  view.focus();
  return insert;
}

function wrap(view: EditorView, { from, to }: Span, before: string, after = ""): void {
  view.dispatch({
    changes: [
      { from, insert: before + OPENER },
      { from: to, insert: CLOSER + after },
    ],
    selection: EditorSelection.cursor(to + before.length + OPENER.length),
    scrollIntoView: true,
    userEvent: "input",
  });
}

/** The markers on these lines, which the engine may not have seen yet. */
function justTyped({ doc }: EditorState, words: Span): Span[] {
  const { from } = doc.lineAt(words.from);
  const found = doc.sliceString(from, doc.lineAt(words.to).to).matchAll(/(?<!`)\/@puffin:(?:(?!\/@).)*?@\//gi);
  return [...found].map((one) => ({ from: from + one.index, to: from + one.index + one[0].length }));
}

/** A block counts from edge to edge of its lines, since a marker beside a fence would break it. */
function codeAt(state: EditorState, position: number): (Span & { name: string }) | undefined {
  const line = state.doc.lineAt(position);
  let code: (Span & { name: string }) | undefined;
  (ensureSyntaxTree(state, line.to, PARSE_MS) ?? syntaxTree(state)).iterate({
    from: line.from,
    to: line.to,
    enter({ name, from, to }) {
      const inline = name === "InlineCode" && from < position && position < to;
      if (inline || name === "FencedCode" || name === "CodeBlock") code = { name, from, to };
    },
  });
  return code;
}
