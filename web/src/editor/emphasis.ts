import { ensureSyntaxTree, syntaxTree } from "@codemirror/language";
import { EditorSelection, type EditorState, type StateCommand, type TransactionSpec } from "@codemirror/state";
import { selectedWords } from "./selection";

const PARSE_MS = 100;

export const toggleBold = toggling("StrongEmphasis", "**");
export const toggleItalic = toggling("Emphasis", "_");

function toggling(node: string, mark: string): StateCommand {
  return ({ state, dispatch }) => {
    dispatch(state.update(toggled(state, node, mark), { userEvent: "input", scrollIntoView: true }));
    return true;
  };
}

function toggled(state: EditorState, node: string, mark: string): TransactionSpec {
  const { from, to } = selectedWords(state);
  const size = mark.length;
  const line = state.doc.lineAt(to);
  const [before, after] = [state.sliceDoc(line.from, to), state.sliceDoc(to, line.to)];
  const without = (start: number, end: number) => ({
    changes: [start, end - size].map((at) => ({ from: at, to: at + size })),
  });
  const around = enclosing(state, node, from, to);
  // At the end of the marked words, the key ends them, so that typing goes on in plain text.
  if (around && from === to && /^[*_]+$/.test(state.sliceDoc(to, around.to)))
    return { selection: { anchor: around.to } };
  if (around) return without(around.from, around.to);
  if (from === to && after.startsWith(mark)) {
    if (before.endsWith(mark)) return without(to - size, to + size);
    // Markdown takes no mark after a space, so the space goes outside.
    const space = before.slice(before.trimEnd().length);
    if (space && before.includes(mark) && !/^[\p{L}\p{N}]/u.test(after.slice(size))) {
      return {
        changes: { from: to - space.length, to: to + size, insert: mark + space },
        selection: { anchor: to + size },
      };
    }
  }
  // An underscore inside a word is no mark.
  const inWord = /[\p{L}\p{N}]/u.test(state.sliceDoc(Math.max(0, from - 1), from) + after.charAt(0));
  const insert = mark === "_" && inWord ? "*" : mark;
  return {
    changes: [from, to].map((at) => ({ from: at, insert })),
    selection: EditorSelection.range(from + size, to + size),
  };
}

/** The innermost node of this name that holds the range. A cursor at its edge is outside it. */
function enclosing(state: EditorState, name: string, from: number, to: number): { from: number; to: number } | null {
  const tree = ensureSyntaxTree(state, state.doc.lineAt(to).to, PARSE_MS) ?? syntaxTree(state);
  for (const cursor = tree.cursorAt(from, from === to ? 0 : 1); ;) {
    if (cursor.name === name && cursor.to >= to) return { from: cursor.from, to: cursor.to };
    if (!cursor.parent()) return null;
  }
}
