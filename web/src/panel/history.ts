import { type Act, call, messageOf } from "../api";
import { badge, button, dialog, emptyState, type Tone } from "../controls";
import { showDiff } from "../dialogs/comparing";
import { capitalised, type Child, fill, h, plural } from "../dom";
import { spelled } from "../shortcuts";
import { oneAtATime } from "../timing";
import type { LogRow, LogRows } from "../routes";
import { outcomeBody } from "./outcome";

const PAGE = 20;
const TONES: Record<string, Tone> = { applied: "good", failed: "bad", proposed: "info", "partly undone": "warn" };
const CHORES: Record<string, string> = {
  clean: "Markers removed",
  answer: "Your answers written",
  append: "Answer appended",
  accept: "Suggestions accepted",
  move: "Moved or renamed, with its links",
  reject: "Suggestions rejected",
};
const REMEDIES = { force: "Apply Anyway", partial: "Apply what fits", plain: "Apply" };

/** The file's history, newest first. */
export class HistoryPanel {
  private readonly list = h("div", { class: "stack" });
  readonly element = h(
    "section",
    { class: "stack history", "aria-label": "History" },
    h("h2", {}, "History"),
    this.list,
  );
  log: LogRows | null = null;
  private file = "";
  private count = PAGE;
  private proposals = "";
  /** By all that they show, so that an unchanged card keeps its focus and its open folds. */
  private cards = new Map<string, HTMLElement>();

  constructor(
    private readonly act: Act,
    private readonly onLog: () => void,
  ) {}

  open(file: string): void {
    [this.file, this.count, this.log] = [file, PAGE, null];
    fill(this.list);
  }

  readonly refresh = oneAtATime(async () => {
    const { file, count } = this;
    try {
      const log = await call("history", { file, count });
      if (file !== this.file) return;
      this.log = log;
      this.draw();
    } catch (error) {
      fill(this.list, h("p", { class: "notice bad" }, messageOf(error)));
    }
    this.onLog();
  });

  /** These proposals are being decided in the text, so their cards offer no way round that. */
  setProposals(ids: number[]): void {
    if (String(ids) === this.proposals) return;
    this.proposals = String(ids);
    this.draw();
  }

  private draw(): void {
    if (!this.log) return;
    const cards = new Map<string, HTMLElement>();
    for (const logged of this.log.entries) {
      const entry = this.proposals.split(",").includes(String(logged.id)) ? { ...logged, remedy: null } : logged;
      const key = JSON.stringify([this.file, entry]);
      cards.set(
        key,
        this.cards.get(key) ?? (entry.kind === "undo" || entry.kind === "redo" ? reversal(entry) : this.card(entry)),
      );
    }
    this.cards = cards;
    const older = () => {
      this.count += PAGE;
      return this.refresh();
    };
    const focused = document.activeElement as HTMLElement;
    fill(this.list, ...cards.values(), !cards.size && firstSteps(), this.log.more && button("Show older", older));
    if (this.list.contains(focused)) focused.focus({ preventScroll: true });
  }

  private card(entry: LogRow): HTMLElement {
    const { id, state, outcome, lines, remedy, appended } = entry;
    const { file } = this;
    const action = (label: string, run: () => unknown, kind?: "quiet") => button(label, run, { small: true, kind });
    const detail = () => call("entry", { file, id });
    const byModel = entry.kind === "process" || entry.kind === "apply";
    const since = state === "undone" || state === "partly undone" ? `, then ${state}` : "";
    return h(
      "article",
      { class: "card stack entry", "aria-label": `Entry ${id}` },
      h(
        "header",
        {},
        badge(state, TONES[state]),
        lines && lineCounts(lines),
        h("span", { class: "spacer" }),
        stamp(entry),
      ),
      h("h3", {}, titleOf(entry) + since),
      ...(outcome
        ? outcomeBody(outcome, file, { append: (marker) => this.act("append", { entry: id, marker }), appended })
        : []),
      ...entry.answers.map(([question, answer]) => h("p", { class: "muted note" }, `Q: ${question}\nA: ${answer}`)),
      outcome?.cost && h("p", { class: "muted cost" }, outcome.cost),
      h(
        "footer",
        { class: "row" },
        remedy && action(REMEDIES[remedy], () => this.act("apply", { entry: id, how: remedy })),
        (state === "applied" || state === "partly undone") &&
          action(byModel ? "Undo AI" : "Undo", () => this.act("undo", { entry: id })),
        since && action("Redo", () => this.act("redo", { entry: id })),
        lines &&
          action("Diff", () => detail().then(({ before, after }) => showDiff(`Edit ${id}`, before, after)), "quiet"),
        entry.has_reply && action("Raw reply", () => detail().then(({ replies }) => showReplies(id, replies)), "quiet"),
      ),
    );
  }
}

function titleOf({ kind, state, outcome }: LogRow): string {
  if (kind === "prompt") return "Prompt made; the file is untouched";
  const written = ["applied", "undone", "partly undone"].includes(state);
  return (written && CHORES[kind]) || capitalised(outcome?.headline ?? kind);
}

function reversal(entry: LogRow): HTMLElement {
  const words = h("span", { class: "spacer" }, `${entry.kind === "undo" ? "Undid" : "Redid"} ${entry.gist}`);
  const failed = entry.state === "not written";
  return h(
    "p",
    { class: "reversal muted" },
    words,
    failed ? badge(entry.state, "bad") : entry.lines && lineCounts(entry.lines),
    stamp(entry),
  );
}

export function lineCounts({ added, removed }: NonNullable<LogRow["lines"]>): Child {
  const label = `${plural(added, "line")} added, ${removed} removed`;
  return h(
    "span",
    { class: "lines", role: "img", title: label, "aria-label": label },
    h("ins", {}, `+${added}`),
    " ",
    h("del", {}, `−${removed}`),
  );
}

function stamp({ id, time }: LogRow): HTMLElement {
  const moment = new Date(time);
  const today = moment.toDateString() === new Date().toDateString();
  const when = moment.toLocaleString([], today ? { timeStyle: "short" } : { dateStyle: "medium" });
  return h("time", { class: "muted", datetime: time, title: moment.toLocaleString() }, `#${id} · ${when}`);
}

function showReplies(id: number, replies: string[]): void {
  const texts = replies.map((reply) => h("pre", { class: "raw", tabindex: 0 }, reply));
  dialog(`${replies.length > 1 ? "Raw replies" : "Raw reply"} of entry ${id}`, texts, [], true);
}

function firstSteps(): HTMLElement {
  const key = (keys: string) => h("kbd", {}, spelled(keys));
  return emptyState(
    "Nothing asked yet",
    h("p", {}, "Select some text, or none, press ", key("Mod-k"), " and say what you want."),
    h("p", {}, "Or leave markers, with ", key("Mod-Alt-k"), ":"),
    h("span", { class: "marker" }, "/@puffin: make this shorter @/"),
    h("p", {}, "Then Process, ", key("Mod-Enter"), ". Each change shows in place, to accept or reject."),
  );
}
