import { call } from "../api";
import { emptyState } from "../controls";
import { fill, h } from "../dom";
import type { OpenItemRow } from "../routes";
import { oneAtATime } from "../timing";
import type { Visit } from "../trail";
import { placeList } from "./places";
import type { Pane } from "./sidebar";

const TITLES: Record<OpenItemRow["kind"], string> = {
  question: "Questions",
  marker: "Markers",
  suggestion: "Suggestions",
  comment: "Comments",
  "broken link": "Broken links",
  unreadable: "Unreadable files",
};

/** What still waits for the author, in all the project's pages. */
export class OpenItems implements Pane {
  readonly element = h("div", { class: "stack", tabindex: -1 }, h("p", { class: "muted" }, "Reading the pages…"));
  private shown = "";
  private readonly folded = new Set<string>();

  constructor(private readonly visit: Visit) {}

  readonly load = oneAtATime(async () => {
    const found = await call("open-items", {});
    if (JSON.stringify(found) === this.shown) return;
    this.shown = JSON.stringify(found);
    const groups = Object.entries(TITLES).map(([kind, title]) => {
      const [items, total] = [found.items.filter((item) => item.kind === kind), found.totals[kind] ?? 0];
      const ontoggle = ({ newState }: ToggleEvent) => this.folded[newState === "open" ? "delete" : "add"](kind);
      return (
        total > 0 &&
        h(
          "details",
          { open: !this.folded.has(kind), ontoggle },
          h("summary", {}, `${title} (${total.toLocaleString("en")})`),
          placeList(items, this.visit, ({ text }) => [text || "(empty)"]),
          total > items.length && h("p", { class: "muted" }, `The first ${items.length} are listed.`),
        )
      );
    });
    const help = h("p", {}, "No page has a marker, a question, a suggestion or a broken link.");
    fill(this.element, ...groups, !found.items.length && emptyState("Nothing is open", help));
  });

  focus(): void {
    (this.element.querySelector("button") ?? this.element).focus();
  }
}
