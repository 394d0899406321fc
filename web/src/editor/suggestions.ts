import { type ChangeDesc, Facet, type Range as Ranged } from "@codemirror/state";
import { Decoration, EditorView, WidgetType } from "@codemirror/view";
import { attempt, button } from "../controls";
import { capitalised, h } from "../dom";
import type { Range, PlacedSuggestion, SuggestionMark } from "../routes";
import { listMarks, marksFrom } from "./marks";

/** A suggestion or a comment, with all its marks, where it now stands. */
export interface Placed extends Range {
  suggestion: PlacedSuggestion;
}

export const onSettling = Facet.define<(position: number, accept: boolean) => Promise<void>>();

/** Stands for the end of a mark: its reason, and its buttons. */
class Ending extends WidgetType {
  constructor(
    private readonly number: number,
    private readonly mark: SuggestionMark,
  ) {
    super();
  }

  eq({ number, mark }: Ending): boolean {
    const said = ({ kind, reason, warnings }: SuggestionMark) => String([kind, reason, warnings]);
    return number === this.number && said(mark) === said(this.mark);
  }

  toDOM(view: EditorView): HTMLElement {
    const { number, mark } = this;
    const settle = (accept: boolean) => view.state.facet(onSettling)[0]!(view.posAtDOM(element), accept);
    // A button is never busy, since it may pass to the next suggestion before its verdict has ended.
    const choice = (label: string, accept: boolean) =>
      button(`${label} ${number}`, () => void attempt(() => settle(accept)), {
        icon: accept ? "check" : "close",
        iconOnly: true,
      });
    const choices =
      mark.kind === "comment"
        ? [choice("Resolve comment", true)]
        : [choice("Accept suggestion", true), choice("Reject suggestion", false)];
    const element: HTMLElement = h(
      "span",
      { class: "aside" },
      mark.reason && h("span", { class: "reason" }, mark.reason),
      h("span", { class: "verdict" }, ...choices),
      ...mark.warnings.map((warning) => h("span", { class: "warning" }, capitalised(warning))),
    );
    return element;
  }
}

function* decorate(suggestion: PlacedSuggestion, since: ChangeDesc): Iterable<Ranged<Decoration>> {
  for (const mark of suggestion.marks) {
    const sides =
      mark.kind === "comment"
        ? [["mark", mark.old] as const]
        : ([
            ["del", mark.old],
            ["ins", mark.new],
          ] as const);
    const shown = sides.filter(([, side]) => side.from < side.to);
    const edges = [mark.from, ...shown.flatMap(([, side]) => [side.from, side.to]), mark.to];
    // What lies between the sides is CriticMarkup's punctuation. Typing beside it stays in view.
    const at = edges.map((edge, index) => since.mapPos(edge, index % 2 ? -1 : 1));
    for (let index = 0; index + 1 < at.length; index++) {
      const [from, to] = [at[index]!, at[index + 1]!];
      if (from >= to) continue;
      const widget = index + 2 === at.length ? new Ending(suggestion.number, mark) : undefined;
      if (index % 2) yield Decoration.mark({ tagName: shown[(index - 1) / 2]![0], suggestion, mark }).range(from, to);
      else yield Decoration.replace({ widget, suggestion, mark, hidden: true }).range(from, to);
    }
  }
}

const marks = marksFrom((survey, since) => survey.suggestions.flatMap((one) => [...decorate(one, since)]));

export const suggestions = [
  marks,
  EditorView.atomicRanges.of(({ state }) =>
    state.field(marks).update({ filter: (_from, _to, { spec }) => spec.hidden }),
  ),
];

/** One for each mark, in the order of the text. */
export function placedSuggestions(view: EditorView): Placed[] {
  const places = new Map<SuggestionMark, Placed>();
  for (const { from, to, value } of listMarks(view.state, marks)) {
    const { mark, suggestion } = value.spec;
    places.set(mark, { suggestion, from: places.get(mark)?.from ?? from, to });
  }
  return [...places.values()];
}
