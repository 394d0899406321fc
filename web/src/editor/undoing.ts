import { history, historyField } from "@codemirror/commands";
import {
  type Annotation,
  type ChangeDesc,
  ChangeSet,
  Compartment,
  EditorSelection,
  EditorState,
  type Extension,
  Transaction,
} from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import { markers } from "./markers";

/** A step of CodeMirror's history, as it serialises one. Without `changes`, it only moved the cursor. */
interface Step {
  changes?: unknown;
  startSelection?: unknown;
  selectionsAfter: unknown[];
}

const FIELDS = { history: historyField };
const pruned = new Compartment();

export const undoing: Extension = [history(), pruned.of([])];

/**
 * Make changes that were not typed here, and forget the typing that they touch. CodeMirror would keep whatever is left
 * of it, but a diff cannot tell the author's words from the same words of the model's.
 */
export function takeIn(view: EditorView, changes: ChangeSet, annotation: Annotation<unknown>): void {
  const { done, undone } = view.state.toJSON(FIELDS).history;
  const reach = widened(changes, view.state);
  const history = { done: clearOf(reach, done), undone: clearOf(reach, undone) };
  const json = { doc: "", selection: EditorSelection.single(0).toJSON(), history };
  const kept = EditorState.fromJSON(json, {}, FIELDS).field(historyField);
  view.dispatch({ changes, annotations: [annotation, Transaction.addToHistory.of(false)] });
  view.dispatch({ effects: pruned.reconfigure(historyField.init(() => kept)) });
}

/** The same changes, as if each had rewritten every marker and line that it reaches into. */
function widened(changes: ChangeSet, state: EditorState): ChangeDesc {
  const [{ doc }, after] = [state, changes.apply(state.doc)];
  const spans: { from: number; to: number }[] = [];
  changes.iterChangedRanges((from, to, _, newTo) => {
    const wholeLines =
      doc.lineAt(from).from === from && doc.lineAt(to).from === to && after.lineAt(newTo).from === newTo;
    state.field(markers).between(from, to, (start, end) => {
      [from, to] = [Math.min(from, start), Math.max(to, end)];
    });
    if (!wholeLines) [from, to] = [doc.lineAt(from).from, doc.lineAt(to).to];
    while (spans.length && spans.at(-1)!.to >= from) {
      const last = spans.pop()!;
      [from, to] = [Math.min(from, last.from), Math.max(to, last.to)];
    }
    spans.push({ from, to });
  });
  const rewrites = spans.map(({ from, to }) => ({
    from,
    to,
    insert: after.slice(changes.mapPos(from, -1), changes.mapPos(to, 1)),
  }));
  return ChangeSet.of(rewrites, doc.length).desc;
}

/** The steps that can still be taken whole. One that cannot is there for good, so the earlier ones must avoid it too. */
function clearOf(fixed: ChangeDesc, steps: Step[]): Step[] {
  const kept: Step[] = [];
  for (const step of steps.filter(({ changes }) => changes).reverse()) {
    const changes = ChangeSet.fromJSON(step.changes);
    let touched = false;
    changes.iterChangedRanges((from, to) => (touched ||= Boolean(fixed.touchesRange(from, to))));
    if (touched) {
      fixed = changes.invertedDesc.composeDesc(fixed);
      continue;
    }
    const moved = changes.map(fixed);
    fixed = fixed.mapDesc(changes, true);
    const startSelection = EditorSelection.fromJSON(step.startSelection).map(fixed).toJSON();
    kept.unshift({ changes: moved.toJSON(), startSelection, selectionsAfter: [] });
  }
  return kept;
}
