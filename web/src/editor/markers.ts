import { EditorSelection } from "@codemirror/state";
import { Decoration, type EditorView } from "@codemirror/view";
import type { Marker } from "../types";
import { goToNext, listMarks, marksFrom } from "./marks";
import { selectedWords } from "./selection";

const OPENER = "/@puffin: ";
const CLOSER = " @/";
const EXPLANATIONS = {
  ready: "Ready to process",
  waiting: "Waiting for you: answer in it, or write under the reply",
  empty: "It holds no instruction yet",
  locked: "It stands in locked text, so it is not sent",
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

/** Selected words become the instruction. The cursor ends up where the instruction goes on. */
export function insertMarker(view: EditorView): void {
  const { state } = view;
  const { from, to } = selectedWords(state);
  const endsWord = from === to && from > 0 && /^\S(\s|$)/.test(state.sliceDoc(from - 1, from + 1));
  const opener = endsWord ? ` ${OPENER}` : OPENER;
  view.dispatch({
    changes: [
      { from, insert: opener },
      { from: to, insert: CLOSER },
    ],
    selection: EditorSelection.cursor(to + opener.length),
    scrollIntoView: true,
    userEvent: "input",
  });
  view.focus();
}
