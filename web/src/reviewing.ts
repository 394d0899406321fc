import type { EditorView } from "@codemirror/view";
import type { Act } from "./api";
import { button } from "./controls";
import { fill, h, plural } from "./dom";
import { changePositions, type Subject, undecided } from "./editor/changes";
import { goToNext, nearestOnLine } from "./editor/marks";
import { placedSuggestions } from "./editor/suggestions";
import { lastSurvey } from "./editor/survey";
import type { Change, Review } from "./routes";
import type { OpenFile } from "./open-file";

/** A strip for each edit under review and one for the file's suggestions, and the verdicts on them. */
export class Reviewing {
  readonly element = h("div");
  private shown = "";
  private file: OpenFile | null = null;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly act: Act) {}

  show(file: OpenFile): void {
    const { view } = file;
    const { reviews, suggestions } = view.state.field(lastSurvey);
    const comments = suggestions.filter(({ marks }) => marks[0]?.kind === "comment").length;
    const counts = reviews.map((review) => [review.entry, review.changes.length, open(review).length]);
    const key = JSON.stringify([counts, suggestions.length, comments]);
    if (key === this.shown && file === this.file) return;
    [this.shown, this.file] = [key, file];
    fill(
      this.element,
      ...reviews.map((review) => this.reviewStrip(view, review, reviews.length > 1)),
      suggestions.length > 0 && this.suggestionStrip(file, suggestions.length - comments, comments),
    );
  }

  /** Go to the next or the previous change or suggestion. */
  step(view: EditorView, direction: 1 | -1): void {
    const positions = [...undecided(view), ...placedSuggestions(view)].map(({ from }) => from);
    goToNext(
      view,
      positions.sort((one, other) => one - other),
      direction,
    );
  }

  /** Decide on the change or suggestion at the cursor. If there is none, go to the next. */
  async decideAtCursor(file: OpenFile, accept: boolean): Promise<void> {
    const { view } = file;
    const found = nearestOnLine(view, [...undecided(view), ...placedSuggestions(view)]);
    if (!found) this.step(view, 1);
    else await ("suggestion" in found ? this.settle(file, found.from, accept) : this.decide(view, found, accept));
  }

  /** Settle the suggestion at a position, or all of them. Its number is that in the text as it is saved. */
  settle(file: OpenFile, position: number | "all", accept: boolean): Promise<void> {
    const { view } = file;
    if (position !== "all") view.dispatch({ selection: { anchor: position } });
    return this.inTurn(async () => {
      await file.sync().then(file.survey);
      const placed = placedSuggestions(view);
      const { head } = view.state.selection.main;
      const chosen =
        position === "all" ? placed : placed.filter(({ from, to }) => from <= head && head <= to).slice(-1);
      const numbers = [...new Set(chosen.map(({ suggestion }) => suggestion.number))];
      if (numbers.length && view.dom.isConnected)
        await this.act("settle", { revision: file.revision, numbers, accept });
      view.focus();
    });
  }

  decide(view: EditorView, { review, change }: Subject, accept: boolean): Promise<void> {
    return this.send(view, review.entry, accept, (one) => one.numbers[0] === change.numbers[0]);
  }

  /** Verdicts take turns, since each must know from the one before whether it is the last. */
  private send(view: EditorView, entry: number, accept: boolean, concerns: (change: Change) => boolean): Promise<void> {
    return this.inTurn(async () => {
      const review = view.state.field(lastSurvey).reviews.find((one) => one.entry === entry);
      if (!review || !view.dom.isConnected) return;
      const numbers = review.changes.filter(concerns).flatMap((change) => change.numbers);
      await this.act("decide", { entry, numbers, accept, last: open(review).every(concerns) });
      view.focus();
    });
  }

  private inTurn(verdict: () => Promise<void>): Promise<void> {
    const done = this.queue.then(verdict);
    this.queue = done.catch(() => {});
    return done;
  }

  private reviewStrip(view: EditorView, review: Review, named: boolean): HTMLElement {
    const { entry, proposed } = review;
    const count = open(review).flatMap(({ numbers }) => numbers).length;
    const all = (accept: boolean) => this.send(view, entry, accept, () => true);
    const label = `Review of edit ${entry}`;
    if (!count) {
      const finish = button(review.changes.length ? "Write the accepted changes" : "End the review", () => all(true), {
        small: true,
      });
      return strip(label, "Nothing is left to decide", "You have typed over the rest.", [finish]);
    }
    const title = `${plural(count, proposed ? "proposed change" : "change")} to review${named ? ` in edit ${entry}` : ""}`;
    const hint = proposed
      ? "Not written until you have decided on each."
      : "Saved in the file. Rejecting takes it back.";
    return strip(
      label,
      title,
      hint,
      choices("change", (direction) => goToNext(view, changePositions(view, entry), direction), all),
    );
  }

  private suggestionStrip(file: OpenFile, suggestions: number, comments: number): HTMLElement {
    const { view } = file;
    const counts = [suggestions && plural(suggestions, "suggestion"), comments && plural(comments, "comment")];
    const step = (direction: 1 | -1) =>
      goToNext(
        view,
        placedSuggestions(view).map(({ from }) => from),
        direction,
      );
    const buttons = choices("suggestion", step, (accept) => this.settle(file, "all", accept));
    return strip("Suggestions", counts.filter(Boolean).join(" and "), "Kept in the file as CriticMarkup.", buttons);
  }
}

function strip(label: string, title: string, hint: string, buttons: HTMLElement[]): HTMLElement {
  return h(
    "div",
    { class: "strip review", role: "region", "aria-label": label },
    h("span", { class: "spacer" }, h("strong", {}, title), h("span", { class: "muted hint" }, hint)),
    h("span", { class: "row" }, ...buttons),
  );
}

function choices(
  noun: string,
  step: (direction: 1 | -1) => void,
  all: (accept: boolean) => Promise<void>,
): HTMLElement[] {
  const quiet = { kind: "quiet", iconOnly: true, small: true } as const;
  return [
    button(`Previous ${noun}`, () => step(-1), { ...quiet, icon: "up" }),
    button(`Next ${noun}`, () => step(1), { ...quiet, icon: "down" }),
    button("Reject all", () => all(false), { small: true, icon: "close" }),
    button("Accept all", () => all(true), { small: true, icon: "check" }),
  ];
}

function open(review: Review): Change[] {
  return review.changes.filter((change) => !change.accepted);
}
