import { call } from "../api";
import { attempt, button, dialog, field, toast } from "../controls";
import { capitalised, fill, h } from "../dom";
import { Activity } from "../panel/activity";
import type { CallStatus } from "../routes";
import { foldersOf } from "./paths";

export const FOLDER_CALL = "/folder";

/** The form for a call over a folder, and that call until its review begins. */
export class FolderRun {
  private readonly summary = h("span", { class: "spacer", role: "status" });
  readonly strip = h(
    "div",
    { class: "strip", hidden: true },
    this.summary,
    button("Show", () => this.show(), { small: true }),
  );
  private readonly activity = new Activity(async () => toast(await call("cancel", { file: FOLDER_CALL })));
  private element: HTMLDialogElement | null = null;
  private status: CallStatus | undefined;
  /** The last form, which is offered again. */
  private readonly form = { instruction: "", folder: ".", suggest: false, all_files: false };

  constructor(
    private readonly currentFile: () => string,
    private readonly save: () => Promise<unknown>,
    private readonly review: (entry: number) => Promise<void>,
  ) {}

  open(): void {
    if (this.element?.open) return;
    this.element = dialog("Instruct the folder", [], [h("span")], true);
    this.draw();
  }

  showIfRunning(): void {
    if (this.status?.running) this.open();
  }

  follow(status: CallStatus | undefined): void {
    const changed = status?.id !== this.status?.id || status?.running !== this.status?.running;
    this.status = status;
    this.activity.show("", status);
    const stage = status?.running ? (status.cost ? "waiting for your word" : "under way") : status?.headline;
    const words = `The call over the folder: ${stage}`;
    if (this.summary.textContent !== words) this.summary.textContent = words;
    this.strip.hidden = !status?.running && !status?.entry;
    if (!changed || !this.element?.open) return;
    if (status?.entry) void attempt(() => this.show());
    else this.draw();
  }

  private async show(): Promise<void> {
    if (!this.status?.entry) return this.open();
    this.element?.close();
    await this.review(this.status.entry);
  }

  private draw(): void {
    const { element, status, form } = this;
    const [body, footer] = [element!.querySelector(".body")!, element!.querySelector("footer")!];
    if (status?.running) {
      const leave = button("Keep writing meanwhile", () => element!.close());
      fill(body, form.instruction && h("p", { class: "instruction" }, form.instruction), this.activity.strip);
      fill(footer, leave);
      // A key that was meant for the form must not spend tokens.
      return leave.focus();
    }
    const instruction = h(
      "textarea",
      { rows: 3, placeholder: "Rename the max_retries option to retry_limit" },
      form.instruction,
    );
    const folders = [".", ...foldersOf(this.currentFile())];
    const named = (one: string) => capitalised(one === "." ? "the whole project" : `the folder ${one}`);
    const folder = h("select", {}, ...folders.map((one) => new Option(named(one), one, false, one === form.folder)));
    const tick = (key: "suggest" | "all_files", label: string) => {
      const onchange = () => (form[key] = !form[key]);
      return h("label", { class: "tick" }, h("input", { type: "checkbox", checked: form[key], onchange }), label);
    };
    const start = async () => {
      if (!instruction.value.trim()) return instruction.focus();
      form.folder = folder.value;
      await this.save();
      await call("instruct/folder", form);
    };
    const next = button("Work out the cost", start, { kind: "primary" });
    instruction.oninput = () => (form.instruction = instruction.value);
    instruction.onkeydown = (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      next.click();
    };
    const help =
      "You see the cost first, and then every change, before anything is written. In a large folder, one small call finds the pages that are concerned.";
    const failure = status?.entry ? null : (status?.fault ?? status?.error);
    fill(
      body,
      failure && h("p", { class: "notice bad", role: "alert" }, failure),
      field("Instruction", instruction),
      field("Where", folder),
      h(
        "div",
        { class: "row" },
        tick("suggest", "Write the changes as suggestions"),
        tick("all_files", "Send every page, without a search (--all-files)"),
      ),
      h("p", { class: "muted" }, help),
    );
    fill(footer, next);
    instruction.focus();
  }
}
