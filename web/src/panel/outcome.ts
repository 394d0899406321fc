import { badge, button, type Tone } from "../controls";
import { type Child, h, plural } from "../dom";
import { markdown } from "../markdown/render";
import type { MarkerOutcome, OutcomeReport } from "../routes";

const MOST_FOLLOWED = 6;
const TONES: Record<string, Tone> = {
  done: "good",
  answered: "info",
  asked: "info",
  waiting: "info",
  declined: "warn",
  "not done": "warn",
  "partly done": "warn",
};

/** How to add a marker's answer to the document, and the markers for which that is done. */
interface Appending {
  append(marker: number): Promise<void>;
  appended: number[];
}

/** Everything that an outcome says below its headline. */
export function outcomeBody(outcome: OutcomeReport, file: string, appending?: Appending): Child[] {
  return [
    outcome.error && h("p", { class: "notice bad" }, [outcome.error, ...outcome.problems].join("\n")),
    !outcome.error && outcome.problems.length > 0 && h("p", { class: "notice warn" }, outcome.problems.join("\n")),
    outcome.summary.length > 0 &&
      h(
        "ul",
        { class: "summary", "aria-label": "The model's summary" },
        ...outcome.summary.map((line) => h("li", {}, line)),
      ),
    ...outcome.markers.map((marker) => markerRow(marker, outcome, file, appending)),
    ...outcome.followed.slice(0, MOST_FOLLOWED).map((line) => h("p", { class: "note" }, line)),
    folded(`${outcome.followed.length - MOST_FOLLOWED} more`, outcome.followed.slice(MOST_FOLLOWED)),
    ...outcome.notes.map((note) => h("p", { class: "muted note" }, note)),
    folded(plural(outcome.inexact.length, "inexact match", "inexact matches"), outcome.inexact),
    folded(`${plural(outcome.memories.length, "memory", "memories")} used`, outcome.memories),
  ];
}

function markerRow(marker: MarkerOutcome, outcome: OutcomeReport, file: string, appending?: Appending) {
  const { number, line, instruction, questions, message } = marker;
  const status = marker.status === "done" && outcome.status === "proposed" ? "proposed" : marker.status;
  const answered = status === "answered";
  return h(
    "div",
    { class: "marker-outcome" },
    h(
      "p",
      { class: "instruction", title: line ? `Marker ${number}, line ${line}` : undefined },
      instruction || "(empty)",
    ),
    badge(status, outcome.status === "failed" ? "plain" : TONES[status]),
    ...questions.map((question) => h("p", { class: "muted" }, `Q: ${question}`)),
    message && (answered ? markdown(message, file) : h("p", { class: "muted" }, message)),
    answered &&
      appending &&
      h(
        "p",
        {},
        appending.appended.includes(number)
          ? badge("appended", "good")
          : button("Append to document", () => appending.append(number), { icon: "plus", small: true }),
      ),
  );
}

function folded(title: string, items: string[]): Child {
  const list = h("ul", {}, ...items.map((item) => h("li", {}, item)));
  return items.length > 0 && h("details", {}, h("summary", {}, title), list);
}
