import { type ChangeDesc, Facet, type Range, type Text } from "@codemirror/state";
import { Decoration, type EditorView, WidgetType } from "@codemirror/view";
import { badge, button } from "../controls";
import { capitalised, h, plural } from "../dom";
import type { Reason, ReviewedChange, Review } from "../routes";
import { listMarks, marksFrom } from "./marks";

/** One of the engine's numbered changes. The merge view's chunks are whole lines, which may hold several. */
export interface Subject {
  review: Review;
  change: ReviewedChange;
}

export const onVerdict = Facet.define<(subject: Subject, accept: boolean) => Promise<void>>();

// The edits of one change that lie further apart than this get buttons each.
const NEAR = 300;

/** Words that are not in the text, a change's buttons, or both. */
class Aside extends WidgetType {
  constructor(
    private readonly text: string,
    private readonly tag: "del" | "ins",
    private readonly subject: Subject | null,
    private readonly block = false,
  ) {
    super();
  }

  private get key(): string {
    const { review, change } = this.subject ?? {};
    return `${this.tag} ${this.block} ${review?.entry} ${change?.numbers} ${change?.accepted} ${change?.warnings} ${this.text}`;
  }

  eq(other: Aside): boolean {
    return this.key === other.key;
  }

  get lineBreaks(): number {
    return this.text.split("\n").length - 1 - Number(this.block);
  }

  toDOM(view: EditorView): HTMLElement {
    const words = this.text.replace(/\n+$/, "");
    const ending = this.text.slice(words.length);
    return h(
      this.block ? "div" : "span",
      { class: "aside" },
      this.text && h(this.tag, {}, words || "↵"),
      this.subject && controls(view, this.subject),
      ...(this.subject?.change.warnings ?? []).map((warning) => h("span", { class: "warning" }, capitalised(warning))),
      ending,
    );
  }
}

/** An audit's reason for a change, under its line. */
class Finding extends WidgetType {
  constructor(private readonly found: Reason) {
    super();
  }

  eq({ found }: Finding): boolean {
    return JSON.stringify(found) === JSON.stringify(this.found);
  }

  toDOM(): HTMLElement {
    return h("div", { class: "aside finding" }, this.found.reason, ...evidenceOf(this.found));
  }
}

export function evidenceOf({ evidence }: Reason): HTMLElement[] {
  return evidence.map(([place, quote]) => h("span", { class: "evidence" }, place, h("code", {}, quote)));
}

function controls(view: EditorView, subject: Subject): HTMLElement {
  if (subject.change.accepted) return h("span", { class: "verdict" }, badge("accepted", "good"));
  const { numbers, edits } = subject.change;
  const decide = view.state.facet(onVerdict)[0]!;
  const choice = (verb: string, accept: boolean) => {
    const label = `${verb} change ${numbers.join(" and ")}`;
    const title = edits.length > 1 ? `${label}, in all ${plural(edits.length, "place")}` : label;
    return button(label, () => decide(subject, accept), { icon: accept ? "check" : "close", iconOnly: true, title });
  };
  const title = "They meet in the text, so they stand or fall together";
  const together =
    numbers.length > 1 && h("span", { class: "together", title }, `${numbers.length} changes, decided together`);
  return h("span", { class: "verdict" }, choice("Accept", true), choice("Reject", false), together);
}

function* decorate(subject: Subject, since: ChangeDesc, text: Text): Iterable<Range<Decoration>> {
  const { review, change } = subject;
  const [present, absent] = review.proposed ? (["del", "ins"] as const) : (["ins", "del"] as const);
  // Whole lines stand above the line that follows them, which so keeps its number beside it.
  function* aside(words: string, at: number, side: number, withButtons: boolean) {
    const line = text.lineAt(at);
    const above = at === line.from && (line.length > 0 || !words.startsWith("\n"));
    const lines = above ? words.slice(0, words.lastIndexOf("\n") + 1) : "";
    const rest = words.slice(lines.length);
    const owner = withButtons ? subject : null;
    if (lines) {
      const widget = new Aside(lines, absent, rest ? null : owner, true);
      yield Decoration.widget({ widget, side: -1, block: true, subject }).range(at);
    }
    if (rest || !lines) yield Decoration.widget({ widget: new Aside(rest, absent, owner), side, subject }).range(at);
  }
  const lineEnd = text.lineAt(since.mapPos(change.edits[0]![0])).to;
  for (const found of change.reasons)
    yield Decoration.widget({ widget: new Finding(found), side: 2, block: true, subject }).range(lineEnd);
  for (const [index, [start, end, other]] of change.edits.entries()) {
    const to = since.mapPos(end, -1);
    const from = Math.min(since.mapPos(start, 1), to);
    const last = (change.edits[index + 1]?.[0] ?? Infinity) - end > NEAR;
    if (from < to) yield Decoration.mark({ tagName: present, subject }).range(from, to);
    if (from === to || (review.proposed && other)) {
      yield* aside(other, to, 1, last);
      continue;
    }
    if (other) yield* aside(other, from, -1, false);
    if (last) yield* aside("", from + text.sliceString(from, to).replace(/\n+$/, "").length, 1, true);
  }
}

export const changes = marksFrom(({ reviews }, since, text) =>
  reviews.flatMap((review) => review.changes.flatMap((change) => [...decorate({ review, change }, since, text)])),
);

/** The undecided changes, in the order of the text. */
export function undecided(view: EditorView): (Subject & { from: number; to: number })[] {
  const places = new Map<ReviewedChange, Subject & { from: number; to: number }>();
  for (const { from, to, value } of listMarks(view.state, changes)) {
    const subject: Subject = value.spec.subject;
    if (!subject.change.accepted) places.set(subject.change, { from, ...subject, ...places.get(subject.change), to });
  }
  return [...places.values()];
}

export function changePositions(view: EditorView, entry?: number): number[] {
  return undecided(view)
    .filter(({ review }) => entry === undefined || review.entry === entry)
    .map(({ from }) => from);
}
