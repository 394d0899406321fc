import { type ChangeDesc, type EditorState, type Range, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";
import type { Survey } from "../routes";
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

export function reveal(view: EditorView, position: number, length = 0): void {
  view.dispatch({
    selection: { anchor: position, head: position + length },
    effects: EditorView.scrollIntoView(position, { y: "center" }),
  });
  view.focus();
}

/** Go to the next or previous of some sorted positions, round the end of the text. With `orStay`, the next may be here. */
export function goToNext(view: EditorView, positions: number[], direction: 1 | -1, orStay = false): void {
  const head = view.state.selection.main.head - Number(orStay && direction > 0);
  const next =
    direction > 0
      ? (positions.find((one) => one > head) ?? positions[0])
      : (positions.findLast((one) => one < head) ?? positions.at(-1));
  if (next !== undefined) reveal(view, next);
}

/** Of some places, the one at the cursor, or else the nearest on its line. */
export function nearestOnLine<Place extends { from: number; to: number }>(
  view: EditorView,
  places: Place[],
): Place | undefined {
  const { head } = view.state.selection.main;
  const line = view.state.doc.lineAt(head);
  const distance = (place: Place) => Math.max(place.from - head, head - place.to, 0);
  // Of two that meet at the cursor, it is the one that starts there.
  return places
    .filter(({ from, to }) => from <= line.to && to >= line.from)
    .sort((one, other) => distance(one) - distance(other) || other.from - one.from)[0];
}
