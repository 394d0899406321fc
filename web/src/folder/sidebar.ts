import { messageOf } from "../api";
import { button } from "../controls";
import { type Child, fill, h } from "../dom";
import { afterPause } from "../timing";
import type { Visit } from "../trail";
import { Ask, Audit } from "./asking";
import { Search } from "./search";
import { ToDo } from "./to-do";
import { Tree } from "./tree";

export interface Pane {
  element: HTMLElement;
  /** Show how things stand now. */
  load(): Promise<void>;
  focus(): void;
}

const LISTING_MS = 2000;

export type PaneName = keyof Sidebar["panes"];

/** The whole project, beside the open file. Only the pane in view is kept current. */
export class Sidebar {
  readonly element: HTMLElement;
  readonly panes;
  private readonly tabs: Map<PaneName, HTMLButtonElement>;
  private readonly body = h("div", { class: "pane" });
  private readonly problem = h("p", { class: "notice bad", role: "alert", hidden: true });
  private name: PaneName = "Files";

  constructor(visit: Visit, save: () => Promise<unknown>, move: (path: string) => Promise<void>, actions: Child[]) {
    this.panes = {
      Files: new Tree(visit, move),
      Search: new Search(visit),
      "To do": new ToDo(visit, save),
      Ask: new Ask(visit, save),
      Audit: new Audit(visit, save),
    };
    const names = Object.keys(this.panes) as PaneName[];
    this.tabs = new Map(
      names.map((name) => [name, button(name, () => void this.show(name), { kind: "quiet", small: true })]),
    );
    this.element = h(
      "aside",
      { class: "sidebar", "aria-label": "Folder", hidden: true },
      h("header", {}, ...this.tabs.values()),
      this.problem,
      this.body,
      h("footer", {}, ...actions),
    );
    this.choose("Files");
    addEventListener("focus", this.refreshSoon);
    void this.watchFiles();
  }

  /** Files come and go in other programs. A large project is listed less often. */
  private async watchFiles(): Promise<void> {
    const started = performance.now();
    if (this.name === "Files" && !document.hidden) await this.refresh();
    setTimeout(() => this.watchFiles(), Math.max(LISTING_MS, 20 * (performance.now() - started)));
  }

  async show(name: PaneName): Promise<void> {
    this.choose(name);
    const pane = this.panes[name];
    pane.focus();
    const focused = document.activeElement;
    await this.refresh();
    if (name !== "Search" && name === this.name && [focused, document.body].includes(document.activeElement))
      pane.focus();
  }

  setVisible(visible: boolean): void {
    if (this.element.hidden !== visible) return;
    this.element.hidden = !visible;
    void this.refresh();
  }

  /** Typing adds no file, so the tree waits for one of docedit's edits. */
  filesChanged(edited: boolean): void {
    if (edited || this.name !== "Files") this.refreshSoon();
  }

  private readonly refreshSoon = afterPause(() => this.refresh(), 700, 10_000);

  async refresh(): Promise<void> {
    if (this.element.hidden) return;
    try {
      await this.panes[this.name].load();
      this.problem.hidden = true;
    } catch (error) {
      Object.assign(this.problem, { hidden: false, textContent: messageOf(error) });
    }
  }

  private choose(name: PaneName): void {
    this.name = name;
    for (const [one, tab] of this.tabs) tab.ariaPressed = String(one === name);
    if (!this.body.contains(this.panes[name].element)) fill(this.body, this.panes[name].element);
  }
}
