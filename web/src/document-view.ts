import { openSearchPanel } from "@codemirror/search";
import type { EditorView } from "@codemirror/view";
import { call } from "./api";
import { attempt, button, type ButtonOptions, emptyState } from "./controls";
import { DocumentController } from "./document-controller";
import { chooseFile, newFile, type Open } from "./dialogs/files";
import { h, plural } from "./dom";
import { changeAtCursor, goToChange } from "./editor/changes";
import { insertMarker } from "./editor/inserting";
import { toggleMark } from "./editor/language";
import { goToMarker } from "./editor/markers";
import { lastSurvey } from "./editor/survey";
import type { Command } from "./held-keys";
import { ChoicesPanel } from "./panel/choices";
import { type Shortcut, spelled } from "./shortcuts";
import type { Choices, Layout } from "./types";

const PHONE = "(width < 560px)";

/** The Document view: its toolbar, shortcuts and panes. */
export class DocumentView {
  readonly shortcuts: Shortcut[] = [];
  readonly controller = new DocumentController({
    changed: () => this.update(),
    choicesChanged: async () => this.choicesPanel.show((this.choices = await call<Choices>("choices"))),
    needsPanel: () => {
      if (!this.layout.panel) void attempt(() => this.arrange({ panel: true }));
      this.panel.querySelector(".news")!.scrollIntoView();
    },
  });
  /** Each tab has its own. The last one chosen is the next launch's. */
  layout: Layout;
  private chosenLayout: Layout;
  readonly element: HTMLElement;
  readonly fileButton: HTMLButtonElement;
  readonly newButton: HTMLButtonElement;
  private readonly choicesPanel: ChoicesPanel;
  private readonly panel: HTMLElement;
  private readonly panes: HTMLElement;
  private readonly welcome: HTMLElement;
  private readonly tools;
  private readonly count = h("span", { class: "count", "aria-hidden": "true" });

  constructor(private choices: Choices) {
    const { controller } = this;
    const open: Open = (file) => controller.open(file);
    const tool = (label: string, keys: string | null, run: () => unknown, options: ButtonOptions) => {
      const element = button(label, run, {
        kind: "quiet",
        title: keys ? `${label} (${spelled(keys)})` : label,
        ...options,
      });
      if (keys) this.shortcuts.push({ keys, label, run: () => element.click() });
      return element;
    };
    const reverse = (route: "undo" | "redo") => () => controller.act(route);
    this.chosenLayout = choices.layout;
    // On a phone the panel would leave a few lines of text, so it waits until it is asked for or has news.
    this.layout = { ...choices.layout, panel: choices.layout.panel && !matchMedia(PHONE).matches };
    this.tools = {
      insert: tool("Insert Marker", "Mod-k", this.inEditor(insertMarker), { icon: "marker" }),
      process: tool("Process", "Mod-Enter", () => controller.process(), { icon: "play", kind: "primary" }),
      clean: tool("Clean", null, () => controller.act("clean"), {
        icon: "clean",
        title: "Remove every marker, without carrying it out",
      }),
      undo: tool("Undo AI", "Mod-Alt-z", reverse("undo"), { icon: "undo" }),
      redo: tool("Redo", "Mod-Alt-Shift-z", reverse("redo"), { icon: "redo" }),
      find: tool("Find and replace", "Mod-f", this.inEditor(openSearchPanel), { icon: "search", iconOnly: true }),
      preview: tool("Preview", "Mod-e", () => this.arrange({ preview: !this.layout.preview }), { icon: "eye" }),
      panel: tool("Side panel", "Mod-j", () => this.arrange({ panel: !this.layout.panel }), {
        icon: "panel",
        iconOnly: true,
      }),
    };
    this.fileButton = tool("Open a file", "Mod-o", () => chooseFile(this.recentFiles(), open), { icon: "down" });
    this.fileButton.classList.add("file-name");
    this.newButton = tool("New file", null, () => newFile(open), { icon: "plus" });
    this.addEditingShortcuts();
    const { insert, process, clean, undo, redo, find, preview, panel } = this.tools;
    process.append(this.count);
    const rule = () => h("span", { class: "rule" });
    const toolbar = h(
      "div",
      { class: "toolbar" },
      insert,
      clean,
      rule(),
      undo,
      redo,
      h("span", { class: "spacer" }),
      find,
      preview,
      panel,
      process,
    );

    this.choicesPanel = new ChoicesPanel(choices);
    this.panel = h(
      "aside",
      { class: "panel", "aria-label": "Side panel" },
      this.choicesPanel.element,
      h("div", { class: "news stack" }, controller.activity.ending, controller.questions.element, controller.history.element),
    );
    const texts = h("div", { class: "texts" }, controller.sheet, controller.preview.element);
    // What comes and goes with a call stands below the text, which so never jumps while the author types.
    const page = h(
      "div",
      { class: "page" },
      toolbar,
      controller.saveState.banner,
      controller.saveState.drafts,
      texts,
      controller.reviewing.element,
      controller.activity.strip,
    );
    this.panes = h("div", { class: "panes", onclick: (event: MouseEvent) => this.followLink(event) }, page, this.panel);
    this.welcome = emptyState(
      `No file of ${choices.project} is open`,
      h(
        "div",
        { class: "row" },
        button("Open…", () => this.fileButton.click(), { kind: "primary" }),
        button("New file", () => newFile(open)),
      ),
    );
    this.element = h("div", { class: "document-view" }, this.welcome, this.panes);
    this.update();
  }

  async arrange(change: Partial<Layout>): Promise<void> {
    this.layout = { ...this.layout, ...change };
    this.chosenLayout = { ...this.chosenLayout, ...change };
    this.update();
    await call("choose/layout", { layout: this.chosenLayout });
  }

  private update(): void {
    const { controller, layout, tools } = this;
    const { file, history } = controller;
    const markers = file?.view.state.field(lastSurvey).markers ?? [];
    const ready = markers.filter(({ state }) => state === "ready").length;
    setText(this.count, ready ? String(ready) : "");
    setText(this.fileButton.lastElementChild!, file?.name ?? "Open a file");
    setText(document.querySelector("title")!, `${file?.name ?? this.choices.project} · docedit`);
    tools.process.ariaDescription = `${plural(ready, "marker")} ready`;
    tools.process.disabled = controller.working;
    tools.clean.disabled = !markers.length;
    tools.undo.disabled = !history.log?.undo;
    tools.redo.disabled = !history.log?.redo;
    tools.preview.ariaPressed = String(layout.preview);
    tools.panel.ariaPressed = String(layout.panel);
    this.welcome.hidden = Boolean(file);
    this.panes.hidden = !file;
    this.panel.hidden = !layout.panel;
    controller.preview.element.hidden = !layout.preview;
    controller.preview.show(layout.preview ? file : null);
    document.documentElement.dataset.theme = layout.theme;
    // So that each tab comes back to its own file after a reload.
    if (file) sessionStorage.setItem(location.pathname, file.name);
  }

  /** The open one last, so that Enter goes back to the one before. */
  private recentFiles(): string[] {
    const isOpen = (file: string) => Number(file === this.controller.file?.name);
    return this.choices.recent.toSorted((one, other) => isOpen(one) - isOpen(other));
  }

  private inEditor(command: Command): () => unknown {
    return () => this.controller.edit(command);
  }

  private addEditingShortcuts(): void {
    const add = (label: string, keys: string, command?: Command) =>
      this.shortcuts.push({ keys, label, run: command && this.inEditor(command) });
    const decide = (accept: boolean) => (view: EditorView) => {
      const subject = changeAtCursor(view);
      return subject ? this.controller.reviewing.decide(view, subject, accept) : goToChange(view, 1);
    };
    add("Save now", "Mod-s", () => this.controller.savedFile());
    add("Next change", "F7", (view) => goToChange(view, 1));
    add("Previous change", "Shift-F7", (view) => goToChange(view, -1));
    add("Accept the change at the cursor", "Alt-Enter", decide(true));
    add("Reject the change at the cursor", "Alt-Shift-Enter", decide(false));
    add("Next marker", "F8", (view) => goToMarker(view, 1));
    add("Previous marker", "Shift-F8", (view) => goToMarker(view, -1));
    add("Bold", "Mod-b", (view) => view.hasFocus && toggleMark(view, "**"));
    add("Italic", "Mod-i", (view) => view.hasFocus && toggleMark(view, "_"));
    add("Undo your own typing", "Mod-z");
    add("Go to a line", "Mod-Alt-g");
  }

  private followLink(event: MouseEvent): void {
    const { file, anchor } = (event.target as Element).closest<HTMLElement>("a[data-file]")?.dataset ?? {};
    if (file === undefined) return;
    event.preventDefault();
    void attempt(async () => {
      await this.controller.open(file);
      await this.controller.preview.refresh();
      if (anchor) this.controller.preview.goTo(anchor);
    });
  }
}

function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}
