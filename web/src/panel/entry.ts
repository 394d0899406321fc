import { type Act, call } from "../api";
import { badge, button, dialog, type Tone } from "../controls";
import { capitalised, type Child, h, plural } from "../dom";
import type { LogRow } from "../routes";
import { outcomeBody } from "./outcome";
import { QuestionsPanel } from "./questions";

const TONES: Record<string, Tone> = { applied: "good", failed: "bad", proposed: "info", "partly undone": "warn" };
const CHORES: Record<string, string> = {
  clean: "Markers removed",
  answer: "Your answers written",
  append: "Answer appended",
  accept: "Suggestions accepted",
  fix: "Findings fixed",
  move: "Moved or renamed, with its links",
  reject: "Suggestions rejected",
};
const REMEDIES = { force: "Apply Anyway", partial: "Apply what fits", plain: "Apply" };

/** What came of a call or another edit, and all that can still be done about it. `review` shows its files. */
export function entryCard(entry: LogRow, file: string, act: Act, review?: (id: number) => Promise<void>): HTMLElement {
  const { id, state, outcome, lines, appended } = entry;
  const action = (label: string, run: () => unknown, kind?: "quiet") => button(label, run, { small: true, kind });
  const questions = new QuestionsPanel((_, answers) => act("answer/entry", { entry: id, answers }));
  if (entry.asks)
    questions.show(
      `entry ${id}`,
      outcome!.markers.filter(({ line }) => !line),
    );
  const byModel = ["process", "apply", "audit"].includes(entry.kind);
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
      ? outcomeBody({ ...outcome, markers: outcome.markers.filter(({ line }) => line || !entry.asks) }, file, {
          append: (marker) => act("append", { entry: id, marker }),
          appended,
        })
      : []),
    ...entry.answers.map(([question, answer]) => h("p", { class: "muted note" }, `Q: ${question}\nA: ${answer}`)),
    entry.asks && questions.element,
    outcome?.cost && h("p", { class: "muted cost" }, outcome.cost),
    h(
      "footer",
      { class: "row" },
      remedyButton(entry, act),
      (state === "applied" || state === "partly undone") &&
        action(byModel ? "Undo AI" : "Undo", () => act("undo", { entry: id })),
      since && action("Redo", () => act("redo", { entry: id })),
      review &&
        (lines || entry.has_other_files) &&
        action(entry.has_other_files ? "All files" : "Diff", () => review(id), "quiet"),
      entry.has_reply && action("Raw reply", () => showReplies(id), "quiet"),
    ),
  );
}

/** Writes a saved proposal, in the way that can still succeed. */
export function remedyButton({ id, remedy }: LogRow, act: Act, small = true): Child {
  return remedy && button(REMEDIES[remedy], () => act("apply", { entry: id, how: remedy }), { kind: "primary", small });
}

function titleOf({ kind, state, outcome }: LogRow): string {
  if (kind === "prompt") return "Prompt made; the file is untouched";
  const written = ["applied", "undone", "partly undone"].includes(state);
  return (written && CHORES[kind]) || capitalised(outcome?.headline ?? kind);
}

export function reversal(entry: LogRow): HTMLElement {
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

export function lineCounts([added, removed]: NonNullable<LogRow["lines"]>): Child {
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

async function showReplies(id: number): Promise<void> {
  const replies = await call("replies", { entry: id });
  const texts = replies.map((reply) => h("pre", { class: "raw", tabindex: 0 }, reply));
  dialog(`${replies.length > 1 ? "Raw replies" : "Raw reply"} of entry ${id}`, texts, [], true);
}
