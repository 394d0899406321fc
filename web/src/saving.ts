import { call } from "./api";
import { askFor, button, confirm } from "./controls";
import { showClash } from "./dialogs/comparing";
import { fill, h } from "./dom";
import type { OpenFile } from "./open-file";

/** Says whether the text is saved, and when it cannot be, offers every way to keep it. */
export class SaveState {
  readonly label = h("span", { class: "save-state", role: "status", "aria-label": "Save state" });
  readonly banner = h("div", { class: "strip trouble", role: "alert", hidden: true });
  private shown = "";

  /** `leave` gives up a file's unsaved typing, and opens the named file. */
  constructor(private readonly leave: (file: OpenFile, next: string) => Promise<void>) {}

  clear(): void {
    this.label.textContent = this.shown = "";
  }

  show(file: OpenFile): void {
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
    const message = cause ? `${cause} ${dirty ? keeping : ""}` : "";
    if (file.name + message === this.shown) return;
    this.shown = file.name + message;
    this.banner.hidden = !trouble;
    const action = (label: string, run: () => unknown) => button(label, run, { small: true });
    const refused = trouble?.state === "refused";
    fill(
      this.banner,
      h("span", { class: "spacer" }, message),
      h(
        "span",
        { class: "row" },
        trouble?.state === "clash" && action("Compare and choose", () => compare(file)),
        refused &&
          trouble.missing &&
          action("Create it again", async () => this.leave(file, await copy(file, file.name))),
        refused && action("Save as…", () => this.saveAs(file)),
        trouble?.state !== "clash" && action("Download", () => download(file)),
        refused && dirty && action("Discard my typing", () => this.discard(file)),
      ),
    );
  }

  private async saveAs(file: OpenFile): Promise<void> {
    const value = file.name.replace(/(\.[^./]*)?$/, " copy$1");
    const question = { title: "Save as", label: "Path in the project", verb: "Save", value };
    const made = await askFor(question, (name) => copy(file, name));
    if (made) await this.leave(file, made);
  }

  private async discard(file: OpenFile): Promise<void> {
    const warning = h("p", {}, `What you typed in ${file.name} since it was last saved will be lost.`);
    if (await confirm("Discard your typing?", warning, "Discard")) await this.leave(file, file.name);
  }
}

function copy(file: OpenFile, name: string): Promise<string> {
  return call<string>("create", { file: name, text: file.view.state.doc.toString().toWellFormed() });
}

async function compare(file: OpenFile): Promise<void> {
  // The passages must be those of the very text that the choice will replace.
  let text;
  do {
    text = file.view.state.doc;
    await file.sync();
  } while (text !== file.view.state.doc);
  const clash = file.trouble;
  if (clash?.state === "clash") showClash(clash, (chosen) => file.resolve(clash, chosen));
}

function download(file: OpenFile): void {
  const href = URL.createObjectURL(new Blob([file.view.state.doc.toString()], { type: "text/markdown" }));
  h("a", { href, download: file.name.split("/").at(-1) }).click();
  URL.revokeObjectURL(href);
}
