import { call } from "../api";
import { button, emptyState, toast } from "../controls";
import { capitalised, fill, h } from "../dom";
import type { FindingRow } from "../routes";
import { oneAtATime } from "../timing";
import type { Visit } from "../trail";
import { placeList } from "./places";
import type { Pane } from "./sidebar";

/** All that `docedit lint` finds, with its fixes. */
export class ToDo implements Pane {
  readonly element = h("div", { class: "stack", tabindex: -1 }, h("p", { class: "muted" }, "Reading the pages…"));
  private shown = "";
  private readonly folded = new Set<string>();

  constructor(
    private readonly visit: Visit,
    private readonly save: () => Promise<unknown>,
  ) {}

  readonly load = oneAtATime(async () => {
    const found = await call("lint", {});
    if (JSON.stringify(found) === this.shown) return;
    this.shown = JSON.stringify(found);
    const describe = ({ subject, text }: FindingRow) => [!text.includes(subject) && h("b", {}, `${subject} `), text];
    const fixes = (row: FindingRow) =>
      row.fixes.map((fix) => button(fix ? `Write ${fix}` : "Remove it", () => this.fix([row, fix]), { small: true }));
    const groups = Object.entries(found.totals).map(([kind, total]) => {
      const rows = found.rows.filter((row) => row.kind === kind);
      const ontoggle = ({ newState }: ToggleEvent) => this.folded[newState === "open" ? "delete" : "add"](kind);
      return h(
        "details",
        { open: !this.folded.has(kind), ontoggle },
        h("summary", {}, `${capitalised(kind)} (${total.toLocaleString("en")})`),
        placeList(rows, this.visit, describe, fixes),
        total > rows.length && h("p", { class: "muted" }, `The first ${rows.length} are listed.`),
      );
    });
    const hadFocus = this.element.contains(document.activeElement);
    fill(
      this.element,
      found.fixable > 0 && button(`Fix ${found.fixable} with no choice`, () => this.fix(null), { small: true }),
      ...groups,
      !groups.length && emptyState("Nothing to do", h("p", {}, "The checks find nothing, and no marker is left.")),
    );
    if (hadFocus) this.focus();
  });

  focus(): void {
    (this.element.querySelector<HTMLElement>(".place") ?? this.element).focus();
  }

  private async fix(chosen: [FindingRow, string] | null): Promise<void> {
    await this.save();
    toast((await call("lint/fix", { chosen }).finally(this.load)).join("\n"));
  }
}
