import "./memory.css";
import { call, messageOf } from "../api";
import { attempt, badge, button, clearToast, emptyState } from "../controls";
import { fill, h, plural } from "../dom";
import { onNews } from "../events";
import { afterPause, oneAtATime } from "../timing";
import { icon } from "../icons";
import { factsPane } from "./facts";
import { forgottenRow } from "./forgetting";
import { openForm } from "./form";
import { overviewPane } from "./overview";
import { command, figure, latestOnly, pause, Rows } from "./parts";
import { sessionsPane } from "./sessions";
import type { ForgottenRow, MemoryOff, MemoryOn } from "../routes";
import type { Pane, Tab, View } from "./view";
import { conflictsPane, patternsPane, proposalsPane } from "./waiting";

const BUSY_MS = 200;
const RETRY_MS = 2000;
const TYPING_MS = 200;
const PANES: Record<Tab, (view: View) => Pane> = {
  Overview: overviewPane,
  Facts: factsPane,
  Sessions: sessionsPane,
  Proposals: proposalsPane,
  Patterns: patternsPane,
  Conflicts: conflictsPane,
};
const TABS = Object.keys(PANES) as Tab[];
const TAB_KEY = "memory-tab";

class MemoryView implements View {
  status!: MemoryOn;
  query = "";
  category = "";
  readonly element: HTMLElement;
  private tab = TABS.find((tab) => tab === sessionStorage.getItem(TAB_KEY)) ?? "Overview";
  private stamp = "";
  /** Changes and readings under way, during which a poll would only hold them up. */
  private busy = 0;
  private typing = 0;
  private retry = 0;
  private readonly latest = latestOnly();
  private readonly panes = new Map(TABS.map((tab) => [tab, PANES[tab](this)]));
  private readonly tabs = new Map(TABS.map((tab) => [tab, this.tabButton(tab)]));
  private readonly search = h("input", {
    type: "search",
    maxlength: 500,
    placeholder: "Search facts and sessions",
    "aria-label": "Search memory",
    "aria-keyshortcuts": "/",
    oninput: () => this.searchSoon(),
  });
  private readonly project = h("span", { class: "muted" });
  private readonly problem = h("p", { class: "notice bad", role: "alert", hidden: true });
  private readonly standIn = h("div", { class: "stand-in" }, h("p", { class: "empty" }, "Reading memory…"));
  private readonly forgotten = new Rows("Forgotten", "lines", (row: ForgottenRow) => forgottenRow(this, row));
  private readonly panel = h("div", { role: "tabpanel" });
  private readonly content: HTMLElement;

  constructor() {
    const header = h(
      "header",
      {},
      h("h1", {}, "Memory ", this.project),
      h("label", { class: "search" }, icon("search"), this.search),
      this.addButton(),
    );
    const onkeydown = (event: KeyboardEvent) => this.stepThroughTabs(event);
    const tabs = h("div", { role: "tablist", "aria-label": "Parts of memory", onkeydown }, ...this.tabs.values());
    this.content = h("div", { hidden: true }, header, this.forgotten.element, tabs, this.panel);
    this.forgotten.element.classList.add("memory-forgotten");
    this.element = h("div", { class: "memory memory-page" }, this.problem, this.standIn, this.content);
    document.addEventListener("keydown", (event) => this.searchOnSlash(event));
    onNews(oneAtATime(() => this.keepCurrent()));
  }

  async go(tab: Tab): Promise<void> {
    const hadFocus = this.panel.contains(document.activeElement);
    this.tab = tab;
    sessionStorage.setItem(TAB_KEY, tab);
    if (hadFocus) this.tabs.get(tab)!.focus();
    await this.showPane().catch((error) => this.failed(error));
  }

  showCategory(category: string): Promise<void> {
    clearTimeout(this.typing);
    this.panes.get("Facts")!.clearFilters?.();
    this.query = this.search.value = "";
    this.category = category;
    return this.go("Facts");
  }

  async change(action: () => Promise<unknown>): Promise<void> {
    this.busy++;
    await attempt(action);
    await this.refresh();
    this.busy--;
  }

  /** Show how memory stands, if that has changed or `always`. */
  async refresh(always = true): Promise<void> {
    this.busy++;
    try {
      // Taken first, so that a change during the reading is caught next time.
      const stamp = await call("memory/stamp", {});
      if (always || stamp !== this.stamp) {
        const status = await this.latest(call("memory/status", {}));
        if (status) await this.show(status);
        this.stamp = stamp;
      }
      // An action that failed for the same reason said so too.
      if (!this.problem.hidden) clearToast("error");
      this.problem.hidden = true;
    } catch (error) {
      this.failed(error);
    }
    this.busy--;
  }

  /** No event says that the network is back, so it tries again by itself. */
  private failed(error: unknown): void {
    clearTimeout(this.retry);
    this.retry = setTimeout(() => this.keepCurrent(), RETRY_MS);
    if (this.problem.textContent !== messageOf(error)) this.problem.textContent = messageOf(error);
    this.problem.hidden = false;
    this.stamp = "";
    if (!this.status) this.standIn.hidden = true;
  }

  private async keepCurrent(): Promise<void> {
    // An action under way ends with a look of its own, which may have missed this news.
    while (this.busy) await pause(BUSY_MS);
    if (!document.hidden && this.element.checkVisibility()) await this.refresh(false);
  }

  private async show(status: MemoryOn | MemoryOff): Promise<void> {
    if (!("origin" in status)) this.status = status;
    const isEmpty = "origin" in status || !(status.exists || status.items);
    if (isEmpty) {
      fill(this.standIn, "origin" in status ? switchedOff(status) : this.invitation());
    } else {
      this.project.textContent = status.name;
      this.forgotten.show(status.forgotten);
      const counts = { Proposals: status.proposals, Patterns: status.patterns, Conflicts: status.conflicts };
      for (const [tab, count] of Object.entries(counts)) {
        fill(this.tabs.get(tab as Tab)!, tab, ...(count ? [" ", badge(figure(count))] : []));
      }
      await this.showPane();
    }
    this.standIn.hidden = !isEmpty;
    this.content.hidden = isEmpty;
  }

  private async showPane(): Promise<void> {
    const { tab } = this;
    for (const [name, element] of this.tabs) {
      element.ariaSelected = String(name === tab);
      element.tabIndex = name === tab ? 0 : -1;
    }
    const pane = this.panes.get(tab)!;
    const isNew = !this.panel.contains(pane.element);
    // The pane that is being left must not be taken for the one that was asked for.
    this.panel.inert = isNew;
    await pane.load();
    if (tab !== this.tab || !isNew) return;
    fill(this.panel, pane.element);
    this.panel.ariaLabel = tab;
    this.panel.inert = false;
  }

  private tabButton(tab: Tab): HTMLElement {
    return h("button", { type: "button", role: "tab", onclick: () => this.go(tab) }, tab);
  }

  private addButton(): HTMLElement {
    return button("Add a fact", () => openForm(this), { kind: "primary", icon: "plus" });
  }

  private stepThroughTabs(event: KeyboardEvent): void {
    const here = TABS.indexOf(this.tab);
    const there = { ArrowLeft: here - 1, ArrowRight: (here + 1) % TABS.length, Home: 0, End: -1 }[event.key];
    if (there === undefined) return;
    event.preventDefault();
    const next = this.tabs.get(TABS.at(there)!)!;
    next.focus();
    next.click();
  }

  private searchOnSlash(event: KeyboardEvent): void {
    const isTyping = (event.target as Element).closest("input:not([type=checkbox]), textarea, select, dialog");
    if (event.key !== "/" || event.ctrlKey || event.metaKey || isTyping || !this.search.checkVisibility()) return;
    event.preventDefault();
    this.search.focus();
    this.search.select();
  }

  private searchSoon(): void {
    clearTimeout(this.typing);
    this.typing = setTimeout(() => {
      this.query = this.search.value.trim();
      void this.go(this.query && this.tab !== "Sessions" ? "Facts" : this.tab);
    }, TYPING_MS);
  }

  private invitation(): HTMLElement {
    return emptyState(
      "Nothing is remembered yet",
      h("p", {}, "Tell docedit a thing once, and later edits follow it. As you edit, it proposes more."),
      this.addButton(),
      h("p", {}, "To bring in earlier sessions, run ", command("import")),
    );
  }
}

function switchedOff({ origin, exists }: MemoryOff): HTMLElement {
  const file = origin === "project file" ? "this project's .docedit/config.toml" : "your own config.toml";
  return emptyState(
    "Memory is switched off",
    h("p", {}, "Edits recall nothing, and no session is recorded."),
    h("p", {}, "To switch it on, remove ", h("code", {}, "memory = false"), ` from ${file}.`),
    exists && h("p", {}, "What was kept before is still there: ", command("list")),
  );
}

/** For the button that opens the view: how many proposals wait, kept current. */
export function proposalsBadge(): HTMLElement {
  const element = Object.assign(badge("", "info"), { hidden: true });
  const show = oneAtATime(async () => {
    // The view itself reports a memory that cannot be read.
    const count = document.hidden ? null : await call("memory/waiting", {}).catch(() => 0);
    if (count !== null) Object.assign(element, { hidden: !count, textContent: plural(count, "proposal") });
  });
  // While a model writes, news comes ten times a second.
  onNews(afterPause(show, 300, 2000));
  void show();
  return element;
}

let view: MemoryView | undefined;

/** Called each time the Memory view is shown, with an empty container that scrolls. It comes back as it was left. */
export function mountMemory(container: HTMLElement): void {
  view ??= new MemoryView();
  container.append(view.element);
  void view.refresh();
}
