import { type Annotation, type ChangeSet, type EditorState, Transaction } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { between } from "./differences";
import { markers } from "./markers";
import { listMarks } from "./marks";
import { historyAfter } from "./undoing";

/** For a view whose cursor stood in text that has gone: its state before that, and the selection that was left. */
const displaced = new WeakMap<EditorView, { from: EditorState; left: EditorState["selection"] }>();

/** Make changes that were not typed here. */
export function takeIn(view: EditorView, changes: ChangeSet, annotation: Annotation<unknown>): void {
  // A slow program empties a file before it writes it again, so the cursor and the history go by the text before that.
  const earlier = displaced.get(view);
  const from = earlier?.left.eq(view.state.selection) ? earlier.from : view.state;
  const after = changes.apply(view.state.doc);
  const net = from === view.state ? changes : between(from.doc.toString(), after.toString());
  const selection = from.selection.map(net);
  const history = historyAfter(from, net, listMarks(from, markers));
  const scroll = from === view.state ? [] : EditorView.scrollIntoView(selection.main.head, { y: "center" });
  view.dispatch({ changes, selection, effects: scroll, annotations: [annotation, Transaction.addToHistory.of(false)] });
  view.dispatch({ effects: history });
  if (after.length < from.selection.main.head && net.touchesRange(from.doc.length)) {
    displaced.set(view, { from, left: selection });
  } else displaced.delete(view);
}

/** Once the author types, the cursor is where they want it. */
export const forgetsDisplacement = EditorView.updateListener.of(({ view, transactions }) => {
  if (transactions.some((one) => one.annotation(Transaction.userEvent))) displaced.delete(view);
});

/** Give a file that is opened again the cursor and the history that it was left with. */
export function resume(view: EditorView, left: EditorState): void {
  const changes = between(left.doc.toString(), view.state.doc.toString());
  const selection = left.selection.map(changes);
  view.dispatch({ selection, effects: EditorView.scrollIntoView(selection.main.head, { y: "center" }) });
  view.dispatch({ effects: historyAfter(left, changes, listMarks(left, markers)) });
}
