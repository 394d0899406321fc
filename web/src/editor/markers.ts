import { Decoration, type EditorView } from "@codemirror/view";
import type { Marker } from "../routes";
import { goToNext, listMarks, marksFrom } from "./marks";

const EXPLANATIONS = {
  ready: "Ready to process",
  waiting: "Waiting for you: answer in it, or write under the reply",
  empty: "It holds no instruction yet",
  locked: "It stands in locked text, so it is not sent",
  skipped: "It is passed over",
  unclosed: "Never closed: end it with @/",
};

export const markers = marksFrom((survey, since) =>
  survey.markers.flatMap((marker) => {
    const [from, to] = [since.mapPos(marker.from, 1), since.mapPos(marker.to, -1)];
    const attributes = { class: `marker ${marker.state}`, title: EXPLANATIONS[marker.state] };
    return from < to ? [Decoration.mark({ attributes, marker }).range(from, to)] : [];
  }),
);

/** Where the markers stand now. */
export function currentMarkers(view: EditorView): Marker[] {
  return listMarks(view.state, markers).map(({ from, to, value }) => ({ ...value.spec.marker, from, to }));
}

export function goToMarker(view: EditorView, direction: 1 | -1): void {
  goToNext(
    view,
    currentMarkers(view).map((marker) => marker.from),
    direction,
  );
}
