// Ctrl+Z takes back only the author's own typing. CodeMirror would keep whatever is left of a step after someone else's
// change, but a diff cannot tell the author's words from the same words of the model's. So the steps are read out by
// undoing them in a scratch state, and those that nothing has touched are played into a new history.
import { history, historyField, isolateHistory, redo, undo } from "@codemirror/commands";
import {
  type ChangeDesc,
  ChangeSet,
  Compartment,
  type EditorSelection,
  EditorState,
  type Extension,
  type StateCommand,
  type StateEffect,
  type Text,
  Transaction,
} from "@codemirror/state";

type Span = { from: number; to: number };

/** What undoing, or redoing, one step does. */
interface Step {
  changes: ChangeSet;
  selection: EditorSelection;
}

const replaced = new Compartment();

export const undoing: Extension = [history(), replaced.of([])];

/**
 * Gives a state the history of `state`, as it stands after `changes` that were not typed. Typing is forgotten in each
 * line that they touch, and in each of the spans `whole`.
 */
export function historyAfter(state: EditorState, changes: ChangeSet, whole: Span[] = []): StateEffect<unknown> {
  const reach = widened(changes, state.doc, whole);
  const [done, undone] = [undo, redo].map((command) => clearOf(reach, stepsOf(state, command))) as [Step[], Step[]];
  const kept = replayed(changes.apply(state.doc), done, undone).field(historyField);
  return replaced.reconfigure(historyField.init(() => kept));
}

function run(command: StateCommand, state: EditorState): Transaction | undefined {
  let done: Transaction | undefined;
  command({ state, dispatch: (transaction) => (done = transaction) });
  return done;
}

/** In the order that the command would take them. */
function stepsOf(state: EditorState, command: StateCommand): Step[] {
  const extensions = [history(), historyField.init(() => state.field(historyField))];
  const scratch = EditorState.create({ doc: state.doc, selection: state.selection, extensions });
  const steps: Step[] = [];
  for (let step = run(command, scratch); step; step = run(command, step.state)) {
    steps.push({ changes: step.changes, selection: step.newSelection });
  }
  return steps;
}

/** A state of the text `doc`, with these steps to undo and to redo. */
function replayed(doc: Text, done: Step[], undone: Step[]): EditorState {
  const typing: Step[] = [];
  for (const { changes, selection } of done) {
    typing.unshift({ changes: changes.invert(doc), selection });
    doc = changes.apply(doc);
  }
  let state = EditorState.create({ doc, extensions: history({ minDepth: done.length + undone.length }) });
  const type = (changes: ChangeSet) => state.update({ changes, annotations: isolateHistory.of("full") }).state;
  for (const { changes, selection } of typing) {
    state = state.update({ selection, annotations: Transaction.addToHistory.of(false) }).state;
    state = type(changes);
  }
  for (const { changes } of undone) state = type(changes);
  for (const _ of undone) state = run(undo, state)?.state ?? state;
  return state;
}

/** The same changes, as if each had rewritten every line, and each of the spans `whole`, that it reaches into. */
function widened(changes: ChangeSet, doc: Text, whole: Span[]): ChangeDesc {
  const after = changes.apply(doc);
  const spans: Span[] = [];
  changes.iterChangedRanges((from, to, _, newTo) => {
    const wholeLines =
      doc.lineAt(from).from === from && doc.lineAt(to).from === to && after.lineAt(newTo).from === newTo;
    for (const span of whole.filter((span) => span.from <= to && from <= span.to)) {
      [from, to] = [Math.min(from, span.from), Math.max(to, span.to)];
    }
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

/** The steps that can still be taken whole. One that cannot is there for good, so the later ones must avoid it too. */
function clearOf(fixed: ChangeDesc, steps: Step[]): Step[] {
  const kept: Step[] = [];
  for (const { changes, selection } of steps) {
    let touched = false;
    changes.iterChangedRanges((from, to) => (touched ||= Boolean(fixed.touchesRange(from, to))));
    if (touched) {
      fixed = changes.invertedDesc.composeDesc(fixed);
      continue;
    }
    const moved = changes.map(fixed);
    fixed = fixed.mapDesc(changes, true);
    kept.push({ changes: moved, selection: selection.map(fixed) });
  }
  return kept;
}
