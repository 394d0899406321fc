import { call } from "./api";
import { button, clearToast, confirm, toast } from "./controls";
import { type Picks, showClash } from "./dialogs/comparing";
import { makeFile, type Open } from "./dialogs/files";
import { fill, h, plural } from "./dom";
import { LostTyping } from "./lost-typing";
import type { OpenFile } from "./open-file";

/** Says whether the text is saved, and when it cannot be, offers every way to keep it. */
export class SaveState {
  readonly label = h("span", { class: "save-state", role: "status", "aria-label": "Save state" });
  readonly banner = h("div", { class: "strip trouble", role: "alert", hidden: true });
  private readonly draftCount = h("span", { class: "spacer" });
  readonly drafts: HTMLElement;
  readonly lost = new LostTyping();
  private shown = "";
  private comparison: { stands(): boolean; renew(): void } | null = null;

  /** `leave` gives up the open file's unsaved typing for another file. `restore` takes up a draft that no tab holds. */
  constructor(
    private readonly leave: Open,
    restore: () => Promise<void>,
  ) {
    const action = button("Restore", restore, { small: true });
    this.drafts = h("div", { class: "strip trouble", role: "status", hidden: true }, this.draftCount, action);
  }

  showDrafts(count: number): void {
    const words = count ? `Typing from another tab is not saved in this file: ${plural(count, "draft")} kept.` : "";
    if (this.draftCount.textContent !== words) this.draftCount.textContent = words;
    this.drafts.hidden = !count;
  }

  clear(): void {
    this.label.textContent = this.shown = "";
    this.lost.clear();
  }

  show(file: OpenFile): void {
    if (this.comparison && !this.comparison.stands()) this.comparison.renew();
    this.lost.show(file);
    const { trouble, dirty } = file;
    const resting = file.readOnly ? "Read-only" : file.isNew ? "New file" : "Saved";
    const words = trouble ? (dirty ? "Not saved" : "Out of reach") : dirty ? "Saving…" : resting;
    if (this.label.textContent !== words) this.label.textContent = words;
    this.label.dataset.state = trouble ? "trouble" : dirty ? "saving" : "saved";

    const cause =
      trouble?.state === "clash"
        ? "The file changed where you were typing. Neither version has been overwritten."
        : trouble?.message;
    const keeping = trouble?.drafted
      ? "Your typing is kept as a draft."
      : "Your typing is only in this tab, so keep it open.";
    const refused = trouble?.state === "refused";
    const message = cause ? `${cause} ${dirty && !(refused && trouble.taken) ? keeping : ""}` : "";
    if (file.name + message === this.shown) return;
    this.shown = file.name + message;
    if (!trouble && !this.banner.hidden) clearToast("error");
    this.banner.hidden = !trouble;
    const action = (label: string, run: () => unknown) => button(label, run, { small: true });
    fill(
      this.banner,
      h("span", { class: "spacer" }, message),
      h(
        "span",
        { class: "row" },
        trouble?.state === "clash" && action("Compare and choose", () => this.compare(file)),
        refused && trouble.missing && action("Create it again", () => this.leave(copy(file, file.name))),
        refused && action("Save as…", () => this.saveAs(file)),
        trouble?.state !== "clash" && action("Download", () => download(file)),
        refused && dirty && action("Discard my typing", () => this.discard(file)),
      ),
    );
  }

  /** The dialog follows the clash: it shows a new one, with the choices that still fit, and closes if there is none. */
  private async compare(file: OpenFile, picks: Picks = new Map()): Promise<void> {
    // The passages must be those of the very text that the choice will replace.
    let ours = file.view.state.doc;
    do {
      ours = file.view.state.doc;
      await file.sync();
    } while (ours !== file.view.state.doc);
    const clash = file.trouble;
    if (clash?.state !== "clash") return;
    const again = async () => {
      await this.compare(file, picks);
      if (!file.trouble) toast("The file has changed again, and no longer clashes. Your typing is saved.");
      else if (file.trouble.state === "clash")
        toast("The file has changed again, and nothing was written. Look once more.");
    };
    const element = showClash(clash, picks, async (choice) =>
      (await file.resolve(clash, ours, choice)) ? file.view.focus() : again(),
    );
    const renew = () => {
      element.close();
      void again();
    };
    this.comparison = { stands: () => !element.open || file.clashesAs(clash, ours), renew };
  }

  private saveAs(file: OpenFile): Promise<void> {
    const value = file.name.replace(/(\.[^./]*)?$/, " copy$1");
    const question = { title: "Save as", label: "Path in the project", verb: "Save", value };
    return makeFile(question, (name) => copy(file, name), this.leave);
  }

  private async discard(file: OpenFile): Promise<void> {
    const warning = h("p", {}, `What you typed in ${file.name} since it was last saved will not be written.`);
    if (await confirm("Discard your typing?", warning, "Discard")) await this.leave(file.name);
  }
}

function copy(file: OpenFile, name: string): Promise<string> {
  return call("create", { file: name, text: file.raw });
}

function download(file: OpenFile): void {
  const href = URL.createObjectURL(new Blob([file.raw], { type: "text/markdown" }));
  h("a", { href, download: file.name.split("/").at(-1) }).click();
  URL.revokeObjectURL(href);
}
