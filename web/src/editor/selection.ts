import type { EditorState } from "@codemirror/state";

/** The selection without the space or line break that a double or triple click brings along. */
export function selectedWords(state: EditorState): { from: number; to: number } {
  const { from, to } = state.selection.main;
  const selected = state.sliceDoc(from, to);
  const end = from + selected.trimEnd().length;
  return { from: end - selected.trim().length, to: end };
}
