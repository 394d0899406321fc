import { markdown, markdownLanguage } from "@codemirror/lang-markdown";
import { EditorState, type Extension, type StateCommand } from "@codemirror/state";

/** In these texts, `|` is the cursor, and two of them are the ends of a selection. */
export function stateOf(marked: string, extensions: Extension = []): EditorState {
  const [anchor, head] = [marked.indexOf("|"), marked.replace("|", "").indexOf("|")];
  const selection = { anchor, head: head < 0 ? anchor : head };
  const doc = marked.replaceAll("|", "");
  return EditorState.create({ doc, selection, extensions: [markdown({ base: markdownLanguage }), extensions] });
}

/** Run commands, and type strings. */
export function press(state: EditorState, ...steps: (StateCommand | string)[]): EditorState {
  for (const step of steps) {
    if (typeof step === "string") state = state.update(state.replaceSelection(step)).state;
    else step({ state, dispatch: (transaction) => (state = transaction.state) });
  }
  return state;
}

export function after(marked: string, ...steps: (StateCommand | string)[]): string {
  return press(stateOf(marked), ...steps).doc.toString();
}
