import { Decoration, type EditorView } from "@codemirror/view";
import type { MarkerInfo, Range } from "../routes";
import { goToNext, listMarks, marksFrom } from "./marks";

const EXPLANATIONS = {
  ready: "Ready to process",
  waiting: "Waiting for you: answer in it, or write under the reply",
  empty: "It holds no instruction yet",
  locked: "It stands in locked text, so it is not sent",
  skipped: "It is passed over",
  unclosed: "Never closed: end it with @/",
};

export type Marker = MarkerInfo & Range;

export const markers = marksFrom((survey, since) => {
  const decorate = (place: Range, marker?: MarkerInfo) => {
    const [from, to] = [since.mapPos(place.from, 1), since.mapPos(place.to, -1)];
    const state = marker?.state ?? "unclosed";
    const attributes = { class: `marker ${state}`, title: EXPLANATIONS[state] };
    return from < to ? [Decoration.mark({ attributes, marker }).range(from, to)] : [];
  };
  return [
    ...survey.markers.flatMap((placed) => decorate(placed, placed.marker)),
    ...survey.unclosed.flatMap((place) => decorate(place)),
  ];
});

/** What the checks find in the text is underlined. To do lists it, with the fixes. */
export const flaws = marksFrom((survey, since) =>
  survey.flaws.flatMap((flaw) => {
    const [from, to] = [since.mapPos(flaw.from, 1), since.mapPos(flaw.to, -1)];
    return from < to ? [Decoration.mark({ class: "flaw", attributes: { title: flaw.message } }).range(from, to)] : [];
  }),
);

/** Where the closed markers stand now. */
export function currentMarkers(view: EditorView): Marker[] {
  const closed = listMarks(view.state, markers).filter(({ value }) => value.spec.marker);
  return closed.map(({ from, to, value }) => ({ ...value.spec.marker, from, to }));
}

export function goToMarker(view: EditorView, direction: 1 | -1): void {
  goToNext(
    view,
    listMarks(view.state, markers).map((mark) => mark.from),
    direction,
  );
}
