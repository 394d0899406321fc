import { call } from "../api";
import { button } from "../controls";
import { capitalised, fill, h } from "../dom";
import type { CallStatus, Progress } from "../routes";
import { outcomeBody } from "./outcome";

/** The call under way, as a strip above the text; and in the panel, an end that the history has no entry for. */
export class Activity {
  private readonly words = h("span", { role: "status" });
  private readonly amount = h("span", { class: "muted spacer" });
  private readonly bar = h("progress", { "aria-label": "Progress" });
  private readonly notices = h("p", { class: "muted" });
  private id = "";
  private readonly agree = button("Run", () => call("agree", { id: this.id }), { kind: "primary", small: true });
  readonly strip: HTMLElement;
  readonly ending = h("article", { class: "card stack entry", "aria-label": "Last run", hidden: true });
  private endingShown = "";
  private ended: CallStatus | undefined;

  constructor(cancel: () => Promise<void>) {
    const stop = button("Cancel", cancel, { small: true });
    this.strip = h(
      "div",
      { class: "strip working", hidden: true },
      this.words,
      this.amount,
      stop,
      this.agree,
      this.notices,
      this.bar,
    );
  }

  show(file: string, call: CallStatus | undefined): void {
    this.strip.hidden = !call?.running;
    if (call?.running) this.showProgress(call);
    const ended = (this.ended = call && !call.running && !sessionStorage.getItem(call.id) ? call : undefined);
    const key = JSON.stringify(ended) ?? "";
    if (key === this.endingShown) return;
    this.endingShown = key;
    const outcome = ended?.unlogged;
    this.ending.hidden = !outcome && !ended?.fault;
    fill(
      this.ending,
      h(
        "header",
        {},
        h("h3", { class: "spacer" }, capitalised(outcome?.headline ?? "the run broke off")),
        button("Dismiss", () => this.dismiss(), { kind: "quiet", icon: "close", iconOnly: true, small: true }),
      ),
      ...(outcome ? outcomeBody(outcome, file) : [h("p", { class: "notice bad" }, ended?.fault)]),
    );
  }

  /** Once the file has changed again, "the file is untouched" would mislead. */
  dismiss(): void {
    if (this.ended) sessionStorage.setItem(this.ended.id, "dismissed");
    this.ending.hidden = true;
  }

  private showProgress({ id, progress, seconds, notices, cost }: CallStatus): void {
    [this.id, this.agree.hidden, this.bar.hidden] = [id, !cost, Boolean(cost)];
    const words = cost || progress.map(({ activity }) => capitalised(activity)).join(" · ") || "Starting";
    // A screen reader announces every assignment.
    if (this.words.textContent !== words) this.words.textContent = words;
    this.amount.textContent = cost ? "" : [...progress.map(amountOf), `${seconds} s`].filter(Boolean).join(" · ");
    this.notices.textContent = notices.join(" ");
    this.notices.hidden = !notices.length;
    const counted = progress.find(({ total }) => total);
    if (counted) this.bar.value = (counted.done ?? 0) / counted.total!;
    else this.bar.removeAttribute("value");
  }
}

function amountOf({ done = 0, total, unit }: Progress): string {
  const large = unit === "bytes" && (total ?? done) >= 1e6;
  const figure = (count: number) => Math.round(large ? count / 1e6 : count).toLocaleString("en");
  const name = large ? "MB" : unit === "steps" ? "" : unit;
  return total ? `${figure(done)} of ${figure(total)} ${name}`.trim() : done ? `${figure(done)} ${name}` : "";
}
