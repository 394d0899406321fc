import { type ChangeDesc, type EditorState, type Range, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";
import type { Survey } from "../types";
import { surveyed } from "./survey";

export type Marks = StateField<DecorationSet>;

/** Decorations that are made from each survey, and follow the typing until the next. */
export function marksFrom(make: (survey: Survey, since: ChangeDesc, text: Text) => Range<Decoration>[]): Marks {
  return StateField.define({
    create: () => Decoration.none,
    update(marks, { effects, changes, newDoc }) {
      const news = effects.find((effect) => effect.is(surveyed))?.value;
      return news ? Decoration.set(make(news.survey, news.since, newDoc), true) : marks.map(changes);
    },
    provide: (field) => EditorView.decorations.from(field),
  });
}

export function listMarks(state: EditorState, marks: Marks): Range<Decoration>[] {
  const found = [];
  for (const cursor = state.field(marks).iter(); cursor.value; cursor.next()) {
    found.push({ from: cursor.from, to: cursor.to, value: cursor.value });
  }
  return found;
}

export function reveal(view: EditorView, position: number): void {
  view.dispatch({ selection: { anchor: position }, effects: EditorView.scrollIntoView(position, { y: "center" }) });
  view.focus();
}

/** Go to the next or previous of some sorted positions, round the end of the text. */
export function goToNext(view: EditorView, positions: number[], direction: 1 | -1): void {
  const { head } = view.state.selection.main;
  const next =
    direction > 0
      ? (positions.find((one) => one > head) ?? positions[0])
      : (positions.findLast((one) => one < head) ?? positions.at(-1));
  if (next !== undefined) reveal(view, next);
}
