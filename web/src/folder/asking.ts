import { call } from "../api";
import { badge, button, field, type Tone } from "../controls";
import { type Child, fill, h, plural } from "../dom";
import { evidenceOf } from "../editor/changes";
import { markdown } from "../markdown/render";
import { Activity } from "../panel/activity";
import type { Answered, Audited, CallStatus } from "../routes";
import { oneAtATime } from "../timing";
import type { Visit } from "../trail";
import { placeList } from "./places";
import type { Pane } from "./sidebar";

const TONES: Record<string, Tone> = { open: "info", accepted: "good", "no fix": "warn" };

/** A form that starts a call which only reads the pages, that call, and what it found. */
abstract class CallPane<Result> implements Pane {
  readonly element = h("div", { class: "stack ask" });
  private readonly activity = new Activity(async () => void (await call("cancel", { file: this.name })));
  private readonly result = h("section", { class: "stack", "aria-label": "Result", "aria-live": "polite" });
  private status: CallStatus | undefined;
  private shown = "";

  constructor(private readonly name: string) {}

  protected abstract fetch(): Promise<Result | null>;
  protected abstract describe(result: Result): Child[];

  protected form(fields: HTMLElement[], verb: string, start: () => Promise<unknown>): void {
    const send = button(verb, start, { small: true });
    const onkeydown = (event: KeyboardEvent) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      send.click();
    };
    const form = h("div", { class: "stack", onkeydown }, ...fields);
    fill(this.element, form, h("div", { class: "row" }, send), this.activity.strip, this.result);
  }

  follow(calls: Record<string, CallStatus>): void {
    const status = calls[this.name];
    const changed = status?.id !== this.status?.id || status?.running !== this.status?.running;
    this.status = status;
    this.activity.show("", status);
    // The sidebar reports a server that does not answer.
    if (changed) this.load().catch(() => {});
  }

  readonly load = oneAtATime(async () => {
    const result = await this.fetch();
    const { running, fault, error, unlogged } = this.status ?? {};
    const failure = running ? null : (fault ?? error ?? (unlogged?.status === "failed" && "Cancelled."));
    const key = JSON.stringify([result, failure]);
    if (key === this.shown) return;
    this.shown = key;
    fill(this.result, failure && h("p", { class: "notice bad" }, failure), ...(result ? this.describe(result) : []));
  });

  focus(): void {
    this.element.querySelector<HTMLElement>("textarea, input")!.focus();
  }
}

/** A question about the project's pages, and its answer with citations to follow. */
export class Ask extends CallPane<Answered> {
  constructor(
    private readonly visit: Visit,
    save: () => Promise<unknown>,
  ) {
    super("/question");
    const question = h("textarea", { rows: 2, "aria-label": "Question", placeholder: "A question about these pages" });
    this.form([question], "Find the answer", async () => {
      if (!question.value.trim()) return this.focus();
      await save();
      await call("ask", { question: question.value, folder: "." });
    });
  }

  protected fetch() {
    return call("ask/answer", {});
  }

  protected describe({ question, found, answer, citations, notes }: Answered) {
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

/** Where the pages are untrue. Each fix is reviewed in its page's text. */
export class Audit extends CallPane<Audited> {
  constructor(
    private readonly visit: Visit,
    save: () => Promise<unknown>,
  ) {
    super("/audit");
    const input = (placeholder: string) => h("input", { placeholder, spellcheck: "false" });
    const [source, pages, since] = [input("A folder, such as src"), input("All"), input("A git revision, or none")];
    const fields = [field("Source code", source), field("Pages", pages), field("Changed since", since)];
    this.form(fields, "Work out the cost", async () => {
      await save();
      await call("audit", { source: source.value, pages: pages.value, since: since.value });
    });
  }

  protected fetch() {
    return call("audit/findings", {});
  }

  protected describe({ findings, report }: Audited) {
    return [
      h("h3", {}, plural(findings.length, "finding")),
      placeList(findings, this.visit, ({ state, reason }) => [badge(state, TONES[state]), ` ${reason}`], evidenceOf),
      ...[...report.problems, ...report.notes, report.cost].map((note) => note && h("p", { class: "muted" }, note)),
    ];
  }
}
