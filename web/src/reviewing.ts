import type { EditorView } from "@codemirror/view";
import type { Act } from "./api";
import { button } from "./controls";
import { fill, h, plural } from "./dom";
import { changePositions, type Subject, undecided } from "./editor/changes";
import { goToNext, nearestOnLine } from "./editor/marks";
import { type Placed, placedSuggestions } from "./editor/suggestions";
import { lastSurvey } from "./editor/survey";
import type { ReviewedChange, Range, Review } from "./routes";
import type { OpenFile } from "./open-file";

type Place = Placed | (Subject & Range);

/** A strip for each edit under review and one for the file's suggestions, and the verdicts on them. */
export class Reviewing {
  readonly element = h("div");
  private shown = "";
  private file: OpenFile | null = null;
  /** Settled once all the verdicts so far are carried out. */
  queue: Promise<unknown> = Promise.resolve();
  /** For each verdict in the queue, a test of whether it is about a change or a suggestion. */
  private readonly waiting = new Set<(place: Place) => boolean>();
  /** The cursor was left by a verdict, so a suggestion that starts at it has not been visited. */
  private justDecided = false;

  constructor(
    private readonly act: Act,
    private readonly showAll: (entry: number) => Promise<void>,
  ) {}

  show(file: OpenFile): void {
    const { view } = file;
    const { reviews, suggestions } = view.state.field(lastSurvey);
    const comments = suggestions.filter(({ marks }) => marks[0]?.kind === "comment").length;
    const counts = reviews.map((review) => [
      review.entry,
      review.changes.length,
      open(review).length,
      review.elsewhere,
      review.has_accepted,
    ]);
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
  step(view: EditorView, direction: 1 | -1, places: Place[] = this.openPlaces(view)): void {
    const positions = places.map(({ from }) => from).sort((one, other) => one - other);
    goToNext(view, positions, direction, this.justDecided);
    this.justDecided = false;
  }

  /** Decide on the change or suggestion at the cursor. If there is none, go to the next. */
  async decideAtCursor(file: OpenFile, accept: boolean): Promise<void> {
    const { view } = file;
    const found = nearestOnLine(view, this.openPlaces(view));
    if (!found) this.step(view, 1);
    else await ("suggestion" in found ? this.settleAt(file, found.from, accept) : this.decide(view, found, accept));
  }

  async settleAt(file: OpenFile, position: number, accept: boolean): Promise<void> {
    const places = this.openSuggestions(file.view);
    const found = places.find(({ from, to }) => from <= position && position < to);
    if (!found) return;
    file.view.dispatch({ selection: { anchor: found.from } });
    const marks = places.filter(({ suggestion }) => suggestion === found.suggestion);
    await this.settle(file, marks, accept);
  }

  decide(view: EditorView, { review, change }: Subject, accept: boolean): Promise<void> {
    return this.send(view, review.entry, accept, (one) => one.numbers[0] === change.numbers[0]);
  }

  /** The verdict is for these very marks, wherever they stand when its turn comes. */
  private async settle(file: OpenFile, marks: Range[], accept: boolean): Promise<void> {
    if (!marks.length) return;
    const { view } = file;
    const textOf = (places: Range[]) => JSON.stringify(places.map(({ from, to }) => view.state.sliceDoc(from, to)));
    const [judged, since] = [textOf(marks), file.journal()];
    const now = () =>
      marks.map(({ from, to }) => ({ from: since.changes.mapPos(from, 1), to: since.changes.mapPos(to, -1) }));
    const concerns = (place: Place) =>
      "suggestion" in place && now().some(({ from, to }) => from < place.to && place.from < to);
    await this.inTurn(concerns, async () => {
      await file.sync();
      if (!view.dom.isConnected) return;
      if (textOf(now()) !== judged) throw new Error("A suggestion changed after your verdict, so it is left as it is.");
      await this.act("settle", { revision: file.revision, places: now().map((one) => file.inRevision(one)), accept });
    }).finally(since.end);
  }

  /** Verdicts take turns, since each must know from the one before whether it is the last. */
  private send(
    view: EditorView,
    entry: number,
    accept: boolean,
    concerns: (change: ReviewedChange) => boolean,
  ): Promise<void> {
    const isAbout = (place: Place) => "review" in place && place.review.entry === entry && concerns(place.change);
    return this.inTurn(isAbout, async () => {
      const review = view.state.field(lastSurvey).reviews.find((one) => one.entry === entry);
      if (!review || !view.dom.isConnected) return;
      const numbers = review.changes.filter(concerns).flatMap((change) => change.numbers);
      await this.act("decide", { entry, numbers, accept, last: open(review).every(concerns) });
    });
  }

  private inTurn(isAbout: (place: Place) => boolean, verdict: () => Promise<void>): Promise<void> {
    this.file?.view.focus();
    this.waiting.add(isAbout);
    this.justDecided = true;
    const done = this.queue.then(verdict).finally(() => this.waiting.delete(isAbout));
    this.queue = done.catch(() => {});
    return done;
  }

  /** The changes and suggestions that have no verdict yet, not even one in the queue. */
  private openPlaces(view: EditorView): Place[] {
    const waiting = [...this.waiting];
    return [...undecided(view), ...placedSuggestions(view)].filter(
      (place) => !waiting.some((isAbout) => isAbout(place)),
    );
  }

  private openSuggestions(view: EditorView): Placed[] {
    return this.openPlaces(view).filter((place) => "suggestion" in place);
  }

  private reviewStrip(view: EditorView, review: Review, named: boolean): HTMLElement {
    const { entry, proposed, elsewhere } = review;
    const count = open(review).flatMap(({ numbers }) => numbers).length;
    const all = (accept: boolean) => this.send(view, entry, accept, () => true);
    const label = `Review of edit ${entry}`;
    const others = elsewhere ? [button(`${elsewhere} in other files`, () => this.showAll(entry), { small: true })] : [];
    const write = () => this.act("apply", { entry, how: "plain", only_accepted: true });
    if (proposed && elsewhere && review.has_accepted)
      others.push(button("Write the accepted", () => this.queue.then(write), { small: true }));
    if (!count && elsewhere) return strip(label, "Decided here", "Not written until you have decided on each.", others);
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
    return strip(label, title, hint, [
      ...others,
      ...choices("change", (direction) => goToNext(view, changePositions(view, entry), direction), all),
    ]);
  }

  private suggestionStrip(file: OpenFile, suggestions: number, comments: number): HTMLElement {
    const { view } = file;
    const counts = [suggestions && plural(suggestions, "suggestion"), comments && plural(comments, "comment")];
    const step = (direction: 1 | -1) => this.step(view, direction, this.openSuggestions(view));
    const buttons = choices("suggestion", step, (accept) => this.settle(file, this.openSuggestions(view), accept));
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

function open(review: Review): ReviewedChange[] {
  return review.changes.filter((change) => !change.accepted);
}
