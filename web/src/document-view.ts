import { openSearchPanel } from "@codemirror/search";
import { call } from "./api";
import { attempt, button, type ButtonOptions, emptyState, toast } from "./controls";
import { DocumentController } from "./document-controller";
import { chooseFile, newFile, type Open } from "./dialogs/files";
import { h, plural } from "./dom";
import { move, renameHeading } from "./dialogs/moving";
import { showVersions } from "./dialogs/versions";
import { toggleBold, toggleItalic } from "./editor/emphasis";
import { insertMarker } from "./editor/inserting";
import { instruct } from "./editor/instructing";
import { goToMarker } from "./editor/markers";
import { lastSurvey } from "./editor/survey";
import { FOLDER_CALL, FolderRun } from "./folder/run";
import { type PaneName, Sidebar } from "./folder/sidebar";
import type { Command } from "./held-keys";
import { ChoicesPanel } from "./panel/choices";
import { type Shortcut, spelled } from "./shortcuts";
import type { Destination, Preferences } from "./routes";
import { Trail, type Visit } from "./trail";

type Layout = Required<Preferences["layout"]>;

const PHONE = "(width < 560px)";
const NARROW = "(width < 820px)";
const CLOSED = { folder: false, preview: false, panel: false };

/** The Document view: its toolbar, shortcuts and panes. */
export class DocumentView {
  readonly shortcuts: Shortcut[] = [];
  readonly controller = new DocumentController({
    changed: () => this.update(),
    choicesChanged: async () => this.choicesPanel.show((this.choices = await call("choices", {}))),
    needsPanel: () => {
      if (!this.layout.panel) void attempt(() => this.arrange({ panel: true }));
      this.panel.querySelector(".news")!.scrollIntoView();
    },
    filesChanged: (edited) => this.sidebar.filesChanged(edited),
    answered: () => this.folderRun.showIfRunning(),
    calls: (calls) => {
      this.folderRun.follow(calls[FOLDER_CALL]);
      this.sidebar.panes.Ask.follow(calls);
      this.sidebar.panes.Audit.follow(calls);
    },
  });
  readonly trail = new Trail(this.controller);
  /** Each tab has its own. The last one chosen is the next launch's. */
  layout: Layout;
  private chosenLayout: Layout;
  readonly element: HTMLElement;
  readonly folderButton: HTMLButtonElement;
  readonly fileButton: HTMLButtonElement;
  readonly newButton: HTMLButtonElement;
  private readonly folderRun: FolderRun;
  private readonly sidebar: Sidebar;
  private readonly choicesPanel: ChoicesPanel;
  private readonly panel: HTMLElement;
  private readonly panes: HTMLElement;
  private readonly welcome: HTMLElement;
  private readonly tools;
  private readonly count = h("span", { class: "count", "aria-hidden": "true" });

  constructor(private choices: Preferences) {
    const { controller } = this;
    const open: Open = (name) => this.visit(Promise.resolve(name).then((file) => ({ file })));
    const tool = (label: string, keys: string | null, run: () => unknown, options: ButtonOptions) => {
      const element = button(label, run, {
        kind: "quiet",
        title: keys ? `${label} (${spelled(keys)})` : label,
        ...options,
      });
      if (keys) this.shortcuts.push({ keys, label, run: () => element.click() });
      return element;
    };
    const reverse = (route: "undo" | "redo") => () => controller.act(route, {});
    const chosen = (this.chosenLayout = choices.layout as Layout);
    // On a phone the panel would leave a few lines of text, so it waits until it is asked for or has news.
    const [isPhone, isNarrow] = [PHONE, NARROW].map((query) => matchMedia(query).matches);
    this.layout = { ...chosen, panel: chosen.panel && !isPhone, folder: chosen.folder && !isNarrow };
    this.tools = {
      instruct: tool("Instruct", "Mod-k", this.inEditor(instruct), { icon: "pen" }),
      insert: tool("Insert Marker", "Mod-Alt-k", this.inEditor(insertMarker), { icon: "marker" }),
      process: tool("Process", "Mod-Enter", () => controller.process(), { icon: "play", kind: "primary" }),
      clean: tool("Clean", null, () => controller.act("clean", {}), {
        icon: "clean",
        title: "Remove every marker, without carrying it out",
      }),
      undo: tool("Undo AI", "Mod-Alt-z", reverse("undo"), { icon: "undo" }),
      redo: tool("Redo", "Mod-Alt-Shift-z", reverse("redo"), { icon: "redo" }),
      find: tool("Find and replace", "Mod-f", () => this.find(), { icon: "search", iconOnly: true }),
      versions: tool("Versions", "Mod-Alt-v", () => this.versions(), { icon: "clock", iconOnly: true }),
      preview: tool("Preview", "Mod-e", () => this.arrange({ preview: !this.layout.preview }), {
        icon: "eye",
        iconOnly: true,
      }),
      panel: tool("Side panel", "Mod-j", () => this.arrange({ panel: !this.layout.panel }), {
        icon: "panel",
        iconOnly: true,
      }),
    };
    this.folderButton = tool("Folder", "Mod-Alt-b", () => this.arrange({ folder: !this.layout.folder }), {
      icon: "folder",
      iconOnly: true,
    });
    const save = async () => controller.file?.sync();
    this.folderRun = new FolderRun(() => controller.file?.name ?? "", save, controller.review.open);
    this.sidebar = new Sidebar(this.visit, save, (path) => move(controller, path), [
      tool("Instruct the folder", "Mod-Alt-o", () => this.folderRun.open(), { small: true, icon: "pen" }),
      tool("Move or rename", "Shift-F2", () => move(controller, this.sidebar.panes.Files.focused), {
        small: true,
        icon: "move",
      }),
      tool("Rename the heading", "F2", () => renameHeading(controller), { small: true, icon: "heading" }),
    ]);
    this.fileButton = tool("Open a file", "Mod-o", () => chooseFile(this.recentFiles(), open), { icon: "down" });
    this.fileButton.classList.add("file-name");
    this.newButton = tool("New file", null, () => newFile(open), { icon: "plus" });
    this.addEditingShortcuts();
    const { insert, process, clean, undo, redo, versions, find, preview, panel } = this.tools;
    process.append(this.count);
    undo.classList.add("labelled");
    const rule = () => h("span", { class: "rule" });
    const toolbar = h(
      "div",
      { class: "toolbar" },
      this.tools.instruct,
      insert,
      clean,
      rule(),
      undo,
      redo,
      h("span", { class: "spacer" }),
      versions,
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
      h(
        "div",
        { class: "news stack" },
        controller.activity.ending,
        controller.questions.element,
        controller.history.element,
      ),
    );
    const texts = h("div", { class: "texts" }, controller.sheet, controller.preview.element);
    // What comes and goes with a call stands below the text, which so never jumps while the author types.
    const page = h(
      "div",
      { class: "page" },
      toolbar,
      controller.saveState.banner,
      controller.saveState.drafts,
      controller.saveState.lost.element,
      texts,
      controller.reviewing.element,
      controller.activity.strip,
    );
    this.panes = h("div", { class: "panes" }, page, this.panel);
    this.welcome = emptyState(
      `No file of ${choices.project} is open`,
      h(
        "div",
        { class: "row" },
        button("Open…", () => this.fileButton.click(), { kind: "primary" }),
        button("New file", () => newFile(open)),
      ),
    );
    this.element = h(
      "div",
      { class: "document-view", onclick: (event: MouseEvent) => this.clicked(event) },
      this.sidebar.element,
      h("div", { class: "beside" }, this.welcome, this.panes, this.folderRun.strip),
    );
    this.update();
  }

  async arrange(change: Partial<Layout>): Promise<void> {
    // A phone has room for only one thing beside the text.
    const opens = change.folder || change.preview || change.panel;
    this.layout = { ...this.layout, ...(opens && matchMedia(PHONE).matches ? CLOSED : {}), ...change };
    this.chosenLayout = { ...this.chosenLayout, ...change };
    this.update();
    await call("choose/layout", { layout: this.chosenLayout });
  }

  private readonly visit: Visit = (place) => {
    if (matchMedia(NARROW).matches) this.close({ folder: false });
    return this.trail.visit(place);
  };

  /** To make room, which is no choice for the next launch. */
  private close(panes: Partial<typeof CLOSED>): void {
    this.layout = { ...this.layout, ...panes };
    this.update();
  }

  private find(): unknown {
    if (matchMedia(PHONE).matches) this.close(CLOSED);
    return this.inEditor(openSearchPanel)();
  }

  private async versions(): Promise<void> {
    const { file } = this.controller;
    await file?.sync();
    if (file) await showVersions(file);
  }

  private showPane(name: PaneName): void {
    if (!this.layout.folder) void attempt(() => this.arrange({ folder: true }));
    void this.sidebar.show(name);
  }

  private update(): void {
    const { controller, layout, tools } = this;
    const { file, history } = controller;
    const { markers = [], unclosed = [] } = file?.view.state.field(lastSurvey) ?? {};
    const ready = markers.filter(({ marker }) => marker.state === "ready").length;
    setText(this.count, ready ? String(ready) : "");
    setText(this.fileButton.lastElementChild!, file?.name ?? "Open a file");
    setText(document.querySelector("title")!, `${file?.name ?? this.choices.project} · docedit`);
    tools.process.ariaDescription = `${plural(ready, "marker")} ready`;
    tools.process.disabled = controller.working;
    tools.clean.disabled = !markers.length && !unclosed.length;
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
    this.folderButton.ariaPressed = String(layout.folder);
    this.sidebar.setVisible(layout.folder);
    this.sidebar.panes.Files.mark(file?.name ?? "");
    this.trail.keepAddress();
  }

  /** The open one last, so that Enter goes back to the one before. */
  private recentFiles(): string[] {
    const isOpen = (file: string) => Number(file === this.controller.file?.name);
    return this.choices.recent.toSorted((one, other) => isOpen(one) - isOpen(other));
  }

  private inEditor(command: Command): () => unknown {
    return () => {
      if (matchMedia(NARROW).matches) this.close({ folder: false });
      return this.controller.edit(command);
    };
  }

  private addEditingShortcuts(): void {
    const add = (label: string, keys: string, command?: Command) =>
      this.shortcuts.push({ keys, label, run: command && this.inEditor(command) });
    const { controller } = this;
    const decide = (accept: boolean) => () => controller.reviewing.decideAtCursor(controller.file!, accept);
    const pane = (label: string, keys: string, name: PaneName) =>
      this.shortcuts.push({ keys, label, run: () => this.showPane(name) });
    pane("Go to the files", "Mod-Shift-e", "Files");
    pane("Search all pages", "Mod-Shift-f", "Search");
    pane("Go to the to-do list", "Mod-Shift-m", "To do");
    pane("Ask about all pages", "Mod-Alt-a", "Ask");
    pane("Audit the pages", "Mod-Alt-u", "Audit");
    add("Go to the text", "F6", (view) => view.focus());
    add("Follow the link at the cursor", "Mod-Alt-Enter", () => this.followAtCursor());
    add("Save now", "Mod-s", () => this.controller.savedFile());
    add("Next change", "F7", (view) => controller.reviewing.step(view, 1));
    add("Previous change", "Shift-F7", (view) => controller.reviewing.step(view, -1));
    add("Accept the change at the cursor", "Alt-Enter", decide(true));
    add("Reject the change at the cursor", "Alt-Shift-Enter", decide(false));
    add("Next marker", "F8", (view) => goToMarker(view, 1));
    add("Previous marker", "Shift-F8", (view) => goToMarker(view, -1));
    add("Bold", "Mod-b", (view) => view.hasFocus && toggleBold(view));
    add("Italic", "Mod-i", (view) => view.hasFocus && toggleItalic(view));
    add("Nest a list item (after Escape, leave the text)", "Tab");
    add("Undo your own typing", "Mod-z");
    add("Go to a line", "Mod-Alt-g");
  }

  private clicked(event: MouseEvent): void {
    const target = event.target as Element;
    const link = target.closest<HTMLAnchorElement>("a[data-address]");
    if (!link) {
      if ((event.ctrlKey || event.metaKey) && target.closest(".sheet .cm-line"))
        void attempt(() => this.followAtCursor());
      return;
    }
    event.preventDefault();
    if (link.type === "note" || link.type === "back") return this.controller.preview.crossTo(link);
    const { address = "", source = "" } = link.dataset;
    const kind = link.type === "wiki" ? "wiki" : "markdown";
    void attempt(() => this.follow(() => call("link/follow", { file: source, address, kind })));
  }

  private followAtCursor(): Promise<void> {
    const { name, view } = this.controller.file!;
    return this.follow(() => call("link/at", { file: name, position: view.state.selection.main.head }));
  }

  /** The server reads the link's target from the disk, so the typing is saved first. */
  private async follow(find: () => Promise<Destination>): Promise<void> {
    const found = Promise.resolve(this.controller.file?.sync()).then(find);
    await this.visit(found);
    const { file, line, url } = await found;
    if (url) window.open(url, "_blank", "noopener,noreferrer");
    if (line === null) toast(`${file} has no such heading or id.`);
  }
}

function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}
