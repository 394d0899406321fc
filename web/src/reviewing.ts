import type { EditorView } from "@codemirror/view";
import { button } from "./controls";
import { fill, h, plural } from "./dom";
import { changePositions, type Subject } from "./editor/changes";
import { goToNext } from "./editor/marks";
import { lastSurvey } from "./editor/survey";
import type { Act, Change, Review } from "./types";

/** A strip for each edit under review, and the verdicts on its changes. */
export class Reviewing {
  readonly element = h("div");
  private shown = "";
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly act: Act) {}

  show(view: EditorView): void {
    const { reviews } = view.state.field(lastSurvey);
    const key = JSON.stringify(reviews.map((review) => [review.entry, review.changes.length, open(review).length]));
    if (key === this.shown) return;
    this.shown = key;
    fill(this.element, ...reviews.map((review) => this.strip(view, review, reviews.length > 1)));
  }

  decide(view: EditorView, { review, change }: Subject, accept: boolean): Promise<void> {
    return this.send(view, review.entry, accept, (one) => one.numbers[0] === change.numbers[0]);
  }

  /** Verdicts take turns, since each must know from the one before whether it is the last. */
  private send(view: EditorView, entry: number, accept: boolean, concerns: (change: Change) => boolean): Promise<void> {
    const verdict = async () => {
      const review = view.state.field(lastSurvey).reviews.find((one) => one.entry === entry);
      if (!review || !view.dom.isConnected) return;
      const numbers = review.changes.filter(concerns).flatMap((change) => change.numbers);
      await this.act("decide", { entry, numbers, accept, last: open(review).every(concerns) });
      view.focus();
    };
    const done = this.queue.then(verdict);
    this.queue = done.catch(() => {});
    return done;
  }

  private strip(view: EditorView, review: Review, named: boolean): HTMLElement {
    const { entry, proposed } = review;
    const count = open(review).flatMap(({ numbers }) => numbers).length;
    const step = (label: string, direction: 1 | -1) =>
      button(label, () => goToNext(view, changePositions(view, entry), direction), {
        kind: "quiet",
        icon: direction > 0 ? "down" : "up",
        iconOnly: true,
        small: true,
      });
    const all = (accept: boolean) => () => this.send(view, entry, accept, () => true);
    const where = proposed
      ? "Not written until you have decided on each."
      : "Saved in the file. Rejecting takes it back.";
    return h(
      "div",
      { class: "strip review", role: "region", "aria-label": `Review of edit ${entry}` },
      h(
        "span",
        { class: "spacer" },
        h(
          "strong",
          {},
          `${plural(count, proposed ? "proposed change" : "change")} to review${named ? ` in edit ${entry}` : ""}`,
        ),
        h("span", { class: "muted hint" }, where),
      ),
      h(
        "span",
        { class: "row" },
        step("Previous change", -1),
        step("Next change", 1),
        button("Reject all", all(false), { small: true, icon: "close" }),
        button("Accept all", all(true), { small: true, icon: "check" }),
      ),
    );
  }
}

function open(review: Review): Change[] {
  return review.changes.filter((change) => !change.accepted);
}
