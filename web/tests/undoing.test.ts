import { isolateHistory, redo, undo } from "@codemirror/commands";
import { type ChangeSpec, type EditorState, type StateCommand, Transaction } from "@codemirror/state";
import { expect, test } from "vitest";
import { historyAfter, undoing } from "../src/editor/undoing";
import { press, stateOf } from "./editing";

function typed(old: string, insert: string): StateCommand {
  return ({ state, dispatch }) => {
    const from = state.doc.toString().indexOf(old);
    dispatch(
      state.update({ changes: { from, to: from + old.length, insert }, annotations: isolateHistory.of("full") }),
    );
    return true;
  };
}

function outside(state: EditorState, spec: ChangeSpec, whole: { from: number; to: number }[] = []): EditorState {
  const changes = state.changes(spec);
  const effects = historyAfter(state, changes, whole);
  return state.update({ changes, annotations: Transaction.addToHistory.of(false) }).state.update({ effects }).state;
}

const start = () =>
  press(stateOf("|\none\ntwo\nthree", undoing), typed("one", "1"), typed("two", "2"), typed("three", "3"));
const text = (state: EditorState, ...steps: StateCommand[]) => press(state, ...steps).doc.toString();

test("typing in other lines is undone step by step, and redone", () => {
  const state = outside(start(), { from: 0, insert: "Title" });
  expect(text(state, undo)).toBe("Title\n1\n2\nthree");
  expect(text(state, undo, undo, undo, undo)).toBe("Title\none\ntwo\nthree");
  expect(text(state, undo, undo, redo, redo)).toBe("Title\n1\n2\n3");
});

test("typing in a line that was changed stays", () => {
  expect(text(outside(start(), { from: 4, insert: "nd" }), undo, undo, undo)).toBe("\none\n2nd\nthree");
});

test("a span that counts whole takes its other lines along", () => {
  expect(text(outside(start(), { from: 4, insert: "nd" }, [{ from: 3, to: 6 }]), undo, undo, undo)).toBe(
    "\none\n2nd\n3",
  );
});

test("what was undone can still be redone, in order", () => {
  const state = outside(press(start(), undo, undo), { from: 0, insert: "Title" });
  expect(text(state, redo)).toBe("Title\n1\n2\nthree");
  expect(text(state, redo, redo, undo, undo, undo)).toBe("Title\none\ntwo\nthree");
});
