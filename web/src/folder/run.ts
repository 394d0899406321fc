import { call } from "../api";
import { attempt, badge, button, dialog, field, toast } from "../controls";
import { diffView } from "../dialogs/comparing";
import { capitalised, type Child, fill, h, plural } from "../dom";
import { Activity } from "../panel/activity";
import { lineCounts } from "../panel/history";
import { outcomeBody } from "../panel/outcome";
import type { CallStatus, FileChange, FolderState } from "../routes";
import { oneAtATime } from "../timing";
import { foldersOf } from "./paths";

export const FOLDER_CALL = "/folder";
// So many files show their changes without being asked.
const MOST_UNFOLDED = 5;

const STAGES: Record<FolderState["stage"], string> = {
  planning: "working out the cost",
  planned: "waiting for your word",
  proposing: "the model is at work",
  proposed: "ready to review",
  written: "written",
  ended: "nothing was written",
};

interface Step {
  body: Child[];
  actions: HTMLButtonElement[];
}

/** An instruction over a folder: its cost, a review file by file, and one undo. The server holds its state. */
export class FolderRun {
  private readonly summary = h("span", { class: "spacer", role: "status" });
  readonly strip = h(
    "div",
    { class: "strip", hidden: true },
    this.summary,
    button("Show", () => this.open(), { small: true }),
  );
  private readonly activity = new Activity(() => this.send("folder/close"));
  private element: HTMLDialogElement | null = null;
  private state: FolderState | null = null;
  private status: CallStatus | undefined;
  /** The last form, which is offered again. */
  private readonly form = { instruction: "", folder: ".", suggest: false, all_files: false };
  private leftOut = new Set<string>();
  private views: { destroy(): void }[] = [];

  constructor(
    private readonly currentFile: () => string,
    private readonly save: () => Promise<unknown>,
  ) {}

  open(): void {
    if (this.element?.open) return;
    this.element = dialog("Instruct the folder", [], [h("span")], true);
    this.element.addEventListener("close", () => this.destroyViews());
    this.draw();
    void attempt(this.load);
  }

  follow(status: CallStatus | undefined): void {
    const changed = status?.id !== this.status?.id || status?.running !== this.status?.running;
    this.status = status;
    this.activity.show("", status);
    if (changed) this.load().catch(() => {});
  }

  /** The side panel or another tab may have written the files. */
  refresh(): void {
    if (this.state) this.load().catch(() => {});
  }

  private readonly sendTicks = oneAtATime(async () => {
    await call("folder/tick", { left_out: [...this.leftOut] });
  });

  private readonly load = oneAtATime(async () => {
    const state = await call("folder/state", {});
    // While a review is open, this tab's ticks are newer than the reply's.
    const apartFromTicks = (one: FolderState | null) => JSON.stringify({ ...one, left_out: null });
    if (apartFromTicks(state) === apartFromTicks(this.state)) return;
    this.state = state;
    this.leftOut = new Set(state?.left_out);
    this.strip.hidden = !state;
    this.summary.textContent = state && `Instruction over ${named(state.folder)}: ${STAGES[state.stage]}`;
    this.draw();
  });

  private async send(route: "folder/propose" | "folder/close"): Promise<void> {
    await call(route, {}).finally(this.load);
  }

  private async finish(): Promise<void> {
    this.element?.close();
    await this.send("folder/close");
  }

  private destroyViews(): void {
    for (const view of this.views.splice(0)) view.destroy();
  }

  private draw(): void {
    const { element, state } = this;
    if (!element?.open) return;
    this.destroyViews();
    const { body, actions } = state ? this.stepAt(state) : this.asking();
    fill(element.querySelector(".body")!, state && h("p", { class: "instruction" }, state.instruction), ...body);
    fill(element.querySelector("footer")!, ...actions);
    // A key that was meant for the step before must not spend tokens or write files.
    (element.querySelector<HTMLElement>("textarea, .proposed summary") ?? actions[0])?.focus();
  }

  private asking(): Step {
    const { form } = this;
    const instruction = h(
      "textarea",
      { rows: 3, required: true, placeholder: "Rename the max_retries option to retry_limit" },
      form.instruction,
    );
    const folders = [".", ...foldersOf(this.currentFile())];
    const folder = h(
      "select",
      {},
      ...folders.map((one) => new Option(capitalised(named(one)), one, false, one === form.folder)),
    );
    const suggest = h("input", { type: "checkbox", checked: form.suggest });
    const allFiles = h("input", { type: "checkbox", checked: form.all_files });
    const plan = async () => {
      if (!instruction.value.trim()) return instruction.focus();
      Object.assign(form, {
        instruction: instruction.value,
        folder: folder.value,
        suggest: suggest.checked,
        all_files: allFiles.checked,
      });
      await this.save();
      await call("folder/plan", form).finally(this.load);
    };
    const next = button("Work out the cost", plan, { kind: "primary" });
    instruction.oninput = () => (form.instruction = instruction.value);
    instruction.onkeydown = (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      next.click();
    };
    const help =
      "You see the cost first, and then every change, before anything is written. In a large folder, one small call finds the pages that are concerned.";
    const ticks = h(
      "div",
      { class: "row" },
      h("label", { class: "tick" }, suggest, "Write the changes as suggestions"),
      h("label", { class: "tick" }, allFiles, "Send every page, without a search (--all-files)"),
    );
    return {
      body: [field("Instruction", instruction), field("Where", folder), ticks, h("p", { class: "muted" }, help)],
      actions: [next],
    };
  }

  private stepAt({ stage, cost, report, files }: FolderState): Step {
    const back = button("Change the instruction", () => this.send("folder/close"));
    const account = report
      ? [
          h("h3", {}, capitalised(report.headline)),
          ...outcomeBody(
            { ...report, markers: report.markers.filter(({ message, questions }) => message || questions.length) },
            "",
          ),
          h("p", { class: "muted" }, report.cost),
        ]
      : [];
    if (stage === "planning" || stage === "proposing") {
      return { body: [this.activity.strip], actions: [button("Keep writing meanwhile", () => this.element?.close())] };
    }
    if (stage === "planned" && cost) {
      const figures = `About ${plural(cost.calls, "call")}, sending about ${plural(cost.tokens, "token")}`;
      const run = button("Run", () => this.send("folder/propose"), { kind: "primary" });
      return {
        body: [h("h3", {}, figures), ...cost.notes.map((note) => h("p", { class: "muted" }, note))],
        actions: [back, run],
      };
    }
    if (stage === "proposed") return this.review(account, files);
    const done = button("Done", () => this.finish(), { kind: "primary" });
    if (stage !== "written") return { body: [...account, this.status?.fault], actions: [back, done] };
    const undo = async () => {
      await this.save();
      const notes = await call("folder/undo", {});
      await this.finish();
      toast(notes.join("\n"));
    };
    return { body: account, actions: [done, button("Undo all", undo)] };
  }

  private review(account: Child[], files: FileChange[]): Step {
    // A change between two files needs both.
    const kept = () => {
      const rejected = new Set(files.filter(({ file }) => this.leftOut.has(file)).flatMap(({ numbers }) => numbers));
      return [...new Set(files.flatMap(({ numbers }) => numbers))].filter((number) => !rejected.has(number));
    };
    const submit = async () => {
      await this.save();
      await this.sendTicks()
        .then(() => call("folder/write", {}))
        .finally(this.load);
    };
    const write = button("Write the ticked files", submit, { kind: "primary" });
    const update = () => (write.disabled = !kept().length);
    update();
    const rows = files.map((change, index) => this.fileRow(change, index < MOST_UNFOLDED, update));
    return { body: [...account, ...rows], actions: [button("Discard", () => this.finish()), write] };
  }

  private fileRow(change: FileChange, open: boolean, update: () => void): HTMLElement {
    const { file, kind, moved_to, lines, numbers, warnings } = change;
    const onchange = () => {
      this.leftOut[box.checked ? "delete" : "add"](file);
      update();
      void attempt(this.sendTicks);
    };
    const box: HTMLInputElement = h("input", {
      type: "checkbox",
      checked: !this.leftOut.has(file),
      "aria-label": `Write ${file}`,
      onchange,
    });
    const comparison = h("div", { class: "comparison" });
    const compare = async () => {
      if (comparison.firstChild) return;
      const { before, after } = await call("folder/compare", { file });
      const view = diffView(`Changes to ${file}`, before, after);
      this.views.push(view);
      fill(comparison, view.dom);
    };
    const summary = h(
      "summary",
      {},
      h("strong", {}, moved_to ? `${file} → ${moved_to}` : file),
      lineCounts(lines),
      kind !== "edited" && badge(kind, kind === "deleted" ? "bad" : "info"),
      !numbers.length && badge("links follow"),
      warnings.length > 0 && badge(plural(warnings.length, "warning"), "warn"),
    );
    const notices = warnings.map((warning) => h("p", { class: "notice warn" }, capitalised(warning)));
    return h(
      "div",
      { class: "proposed" },
      box,
      h("details", { open, ontoggle: () => attempt(compare) }, summary, ...notices, comparison),
    );
  }
}

function named(folder: string): string {
  return folder === "." ? "the whole project" : `the folder ${folder}`;
}
