import type { EditorView } from "@codemirror/view";
import { type Act, call } from "../api";
import { attempt, badge, button, dialog } from "../controls";
import { capitalised, fill, h, plural } from "../dom";
import { entryCard, lineCounts, remedyButton } from "../panel/entry";
import type { FileChange, LogRow } from "../routes";
import { oneAtATime } from "../timing";
import { diffView } from "./comparing";

// So many files show their changes without being asked.
const MOST_UNFOLDED = 5;

/** One entry of the history, whichever call or move made it, with the changes to each of its files. */
export class ReviewDialog {
  private element: HTMLDialogElement | null = null;
  private id = 0;
  private shown = "";
  private leftOut = new Set<string>();
  private readonly views: EditorView[] = [];

  constructor(private readonly act: Act) {}

  readonly open = async (id: number): Promise<void> => {
    this.element?.close();
    [this.id, this.shown] = [id, ""];
    this.element = dialog("Review", [h("p", { class: "muted" }, "Reading the changes…")], [h("span")], true);
    await this.load();
  };

  /** Another tab, or the terminal, may have applied or undone it. */
  refresh(): void {
    if (this.element?.open) this.load().catch(() => {});
  }

  private readonly sendTicks = oneAtATime(async () => {
    await call("review/tick", { entry: this.id, left_out: [...this.leftOut] });
  });

  private readonly load = oneAtATime(async () => {
    const { element, id } = this;
    const { entry, files } = await call("review", { entry: id });
    if (!element?.open || JSON.stringify(entry) === this.shown) return;
    this.shown = JSON.stringify(entry);
    this.leftOut = new Set(files.filter(({ kept }) => !kept).map(({ file }) => file));
    for (const view of this.views.splice(0)) view.destroy();
    const act: Act = async (route, body) => {
      if (entry.state === "proposed") await this.sendTicks();
      await this.act(route, body);
      // The next call has a review of its own.
      await (route === "answer/entry" ? element.close() : this.load());
    };
    const end = async () => {
      element.close();
      await call("review/end", { entry: id });
    };
    const rows = files.map((change, index) => this.fileRow(entry, change, index < MOST_UNFOLDED, act));
    const done = button(entry.state === "proposed" ? "Discard" : "Done", end);
    fill(element.querySelector(".body")!, entryCard({ ...entry, lines: null, remedy: null }, "", act), ...rows);
    fill(element.querySelector(":scope > footer")!, done, remedyButton(entry, act, false));
    // A key that was meant for the step before must not write files.
    (element.querySelector<HTMLElement>("textarea, .proposed summary") ?? done).focus();
  });

  private fileRow(entry: LogRow, change: FileChange, open: boolean, act: Act): HTMLElement {
    const { file, new_name, is_new, lines, numbers, kept, warnings } = change;
    const kind = is_new ? "created" : !new_name ? "deleted" : new_name === file ? "edited" : "moved";
    const onchange = () => {
      if (!this.leftOut.delete(file)) this.leftOut.add(file);
      void attempt(this.sendTicks);
    };
    const comparison = h("div", { class: "comparison", hidden: !lines.some(Boolean) });
    const compare = async () => {
      if (comparison.firstChild || comparison.hidden) return;
      const [before, after] = await call("review/compare", { entry: entry.id, file });
      const view = diffView(`Changes to ${file}`, before, after);
      this.views.push(view);
      fill(comparison, view.dom);
    };
    const isProposed = entry.state === "proposed";
    const summary = h(
      "summary",
      {},
      h("strong", {}, kind === "moved" ? `${file} → ${new_name}` : file),
      !comparison.hidden && lineCounts(lines),
      kind !== "edited" && badge(kind, kind === "deleted" ? "bad" : "info"),
      entry.has_other_files && !numbers.length && badge("links follow"),
      !isProposed && !kept && badge("undone"),
      warnings.length > 0 && badge(plural(warnings.length, "warning"), "warn"),
    );
    const notices = warnings.map((warning) => h("p", { class: "notice warn" }, capitalised(warning)));
    const undo = () => act("undo", { entry: entry.id, changes: numbers });
    const isSeparable = !isProposed && kept && kind === "edited" && entry.has_other_files && numbers.length > 0;
    return h(
      "div",
      { class: "proposed" },
      isProposed && h("input", { type: "checkbox", checked: kept, "aria-label": `Write ${file}`, onchange }),
      h("details", { open, ontoggle: () => attempt(compare) }, summary, ...notices, comparison),
      isSeparable && button(`Undo in ${file}`, undo, { kind: "quiet", icon: "undo", iconOnly: true, small: true }),
    );
  }
}
