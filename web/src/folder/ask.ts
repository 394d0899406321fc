import { call } from "../api";
import { button } from "../controls";
import { fill, h } from "../dom";
import { markdown } from "../markdown/render";
import { Activity } from "../panel/activity";
import type { Answered, CallStatus } from "../routes";
import { oneAtATime } from "../timing";
import type { Visit } from "../trail";
import { placeList } from "./places";
import type { Pane } from "./sidebar";

export const QUESTION_CALL = "/question";

/** A question about the project's pages, and its answer with citations to follow. */
export class Ask implements Pane {
  private readonly question = h("textarea", {
    rows: 2,
    "aria-label": "Question",
    placeholder: "A question about these pages",
    onkeydown: (event: KeyboardEvent) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      this.send.click();
    },
  });
  private readonly send = button("Find the answer", () => this.ask(), { small: true });
  private readonly activity = new Activity(async () => void (await call("cancel", { file: QUESTION_CALL })));
  private readonly answer = h("section", { class: "stack", "aria-label": "Answer", "aria-live": "polite" });
  readonly element = h(
    "div",
    { class: "stack ask" },
    this.question,
    h("div", { class: "row" }, this.send),
    this.activity.strip,
    this.answer,
  );
  private status: CallStatus | undefined;
  private shown = "";

  constructor(
    private readonly visit: Visit,
    private readonly save: () => Promise<unknown>,
  ) {}

  follow(status: CallStatus | undefined): void {
    const changed = status?.id !== this.status?.id || status?.running !== this.status?.running;
    this.status = status;
    this.activity.show("", status);
    // The sidebar reports a server that does not answer.
    if (changed) this.load().catch(() => {});
  }

  readonly load = oneAtATime(async () => {
    const answered = await call("ask/answer", {});
    const { running, fault, unlogged } = this.status ?? {};
    const failure =
      answered || running ? null : (fault ?? (unlogged?.status === "failed" && (unlogged.error ?? "Cancelled.")));
    const key = JSON.stringify([answered, failure]);
    if (key === this.shown) return;
    this.shown = key;
    fill(
      this.answer,
      failure && h("p", { class: "notice bad" }, failure),
      ...(answered ? this.describe(answered) : []),
    );
  });

  focus(): void {
    this.question.focus();
  }

  private async ask(): Promise<void> {
    if (!this.question.value.trim()) return this.focus();
    await this.save();
    await call("ask", { question: this.question.value, folder: "." });
  }

  private describe({ question, found, answer, citations, notes }: Answered) {
    const places = citations.map((citation) => ({ ...citation, words: citation.quote }));
    return [
      h("p", { class: "instruction" }, question),
      !found && h("p", { class: "notice warn" }, "It is not in these pages."),
      markdown(answer),
      placeList(places, this.visit, ({ quote, fault }) => [
        fault && h("mark", {}, `Unverified: ${fault}. `),
        `“${quote}”`,
      ]),
      ...notes.map((note) => h("p", { class: "muted" }, note)),
    ];
  }
}
