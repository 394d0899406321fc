import { Facet, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, showTooltip, type TooltipView, tooltips } from "@codemirror/view";
import { button } from "../controls";
import { h } from "../dom";
import type { Range } from "../routes";
import { insertMarker } from "./inserting";
import { currentMarkers } from "./markers";
import { selectedWords } from "./selection";

export interface Instruction {
  words: string;
  /** "cursor" carries it out as a marker there, so that the model knows the place. */
  scope: "selection" | "cursor" | "page";
  suggest: boolean;
}

/** Carries out an instruction on the editor's selection as it then is. */
export const onInstruction = Facet.define<(instruction: Instruction) => Promise<void>>();

const setTarget = StateEffect.define<Range | null>();
const highlight = Decoration.mark({ class: "instructed" });

/** The last one, which is offered again, so that a failed call loses nothing. */
let last = { words: "", suggest: false, marker: "" };

/** The text that the open box is about. The browser shows no selection while the box has the focus. */
const target = StateField.define<Range | null>({
  create: () => null,
  update(range, { effects, changes, docChanged }) {
    const effect = effects.find((one) => one.is(setTarget));
    if (effect) return effect.value;
    if (!range || !docChanged) return range;
    const to = changes.mapPos(range.to, -1);
    return { from: Math.min(changes.mapPos(range.from, 1), to), to };
  },
  provide: (field) => [
    showTooltip.from(field, (range) => range && { pos: range.to, create: box }),
    EditorView.decorations.from(field, (range) =>
      range && range.from < range.to ? Decoration.set(highlight.range(range.from, range.to)) : Decoration.none,
    ),
  ],
});

export const instructing = [
  target,
  tooltips({ position: "absolute", tooltipSpace: (view) => view.scrollDOM.getBoundingClientRect() }),
  EditorView.domEventObservers({
    mousedown: (_, view) => {
      if (view.state.field(target)) view.dispatch({ effects: setTarget.of(null) });
    },
  }),
];

/** Open a box at the selection, to say what to do with it. */
export function instruct(view: EditorView): void {
  const { main } = view.state.selection;
  const range = main.empty ? { from: main.head, to: main.head } : selectedWords(view.state);
  if (!view.state.field(target))
    view.dispatch({ effects: [setTarget.of(range), EditorView.scrollIntoView(range.to, { yMargin: 110 })] });
  const input = view.dom.querySelector<HTMLTextAreaElement>(".instruct textarea")!;
  input.focus({ preventScroll: true });
  input.select();
}

function box(view: EditorView): TooltipView {
  const { from, to } = view.state.field(target)!;
  const scopes = [new Option("This page", "page"), new Option("At the cursor", "cursor")];
  const scope = h(
    "select",
    { "aria-label": "Scope" },
    ...(from < to ? [new Option("The selection", "selection"), scopes[0]!] : scopes),
  );
  const line = view.state.doc.lineAt(to);
  // A call that failed has left its words there as a marker, and the next try takes that one's place.
  const earlier = () =>
    currentMarkers(view).find(
      (marker) =>
        marker.state === "ready" &&
        marker.instruction === last.marker &&
        view.state.doc.lineAt(marker.from).number === line.number,
    );
  if (from === to && (!line.text.trim() || earlier())) scope.value = "cursor";
  const suggest = h("input", { type: "checkbox", checked: last.suggest });
  const placeholder = from < to ? "What should be done with this?" : "What should be written or changed?";
  const input = h("textarea", { rows: 1, "aria-label": "Instruction", placeholder }, last.words);
  input.oninput = () => (last = { ...last, words: input.value });

  const close = () => {
    const { from: anchor, to: head } = view.state.field(target)!;
    view.dispatch({ effects: setTarget.of(null), selection: { anchor, head } });
    view.focus();
  };
  const leaveMarker = () => {
    close();
    const old = earlier();
    if (old) view.dispatch({ changes: { from: old.from, to: old.to }, selection: { anchor: old.from } });
    last.marker = insertMarker(view, input.value.trim());
  };
  const send = async () => {
    const words = input.value.trim();
    if (!words) return input.focus();
    last = { ...last, words, suggest: suggest.checked };
    scope.value === "cursor" ? leaveMarker() : close();
    await view.state.facet(onInstruction)[0]!({
      words,
      suggest: last.suggest,
      scope: scope.value as Instruction["scope"],
    });
  };
  const go = button("Go", send, { kind: "primary", small: true, title: "Go (Enter)" });
  const onkeydown = (event: KeyboardEvent) => {
    const sends = event.key === "Enter" && !(event.target instanceof HTMLButtonElement) && !event.shiftKey;
    if (event.isComposing || (!sends && event.key !== "Escape")) return;
    event.preventDefault();
    sends ? go.click() : close();
  };
  const dom = h(
    "div",
    { class: "instruct stack", role: "group", "aria-label": "Instruct", onkeydown },
    input,
    h(
      "div",
      { class: "row" },
      scope,
      h("label", { class: "tick spacer" }, suggest, "Suggest"),
      button("Leave as a marker", leaveMarker, { kind: "quiet", small: true }),
      go,
    ),
  );
  return { dom, offset: { x: -120, y: 6 }, resize: false };
}
