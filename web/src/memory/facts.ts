import { call } from "../api";
import { badge, button, toast } from "../controls";
import { capitalised, type Child, h, plural } from "../dom";
import { Filters } from "./filters";
import { forget } from "./forgetting";
import { openForm } from "./form";
import { period } from "./origin";
import { categoryName, day, details, enforced, figure, latestOnly, Pager, Rows, said, savedNews } from "./parts";
import { hitRow } from "./sessions";
import type { ChosenFact, FactRow } from "../routes";
import type { Pane, View } from "./view";

const HITS_IN_SESSIONS = 3;

const keyOf = ({ ref }: ChosenFact): string => ref.slice(0, 2).join("/");

export function factsPane(view: View): Pane {
  const filters = new Filters(view, load);
  const rows = new Rows("Facts", "lines", factRow);
  const pager = new Pager(load, filters.element);
  const latest = latestOnly();
  const selected = new Map<string, ChosenFact>();
  let shown: FactRow[] = [];
  let total = 0;
  let filtered = "";
  let oldestFirst: boolean | undefined;
  let lastTicked = "";

  const wholePage = h("input", { type: "checkbox", "aria-label": "Select this page" });
  wholePage.onchange = () => select(shown, wholePage.checked);
  const count = h("span", { role: "status" });
  const everyMatch = () => call("memory/refs", { wanted: filters.wanted });
  const all = button("Select all", selectAll, { kind: "quiet", small: true });
  const none = button("Select none", selectNone, { kind: "quiet", small: true });
  const drop = button("Forget", () => forget(view, [...selected.values()]), { kind: "danger", small: true });
  const bar = h("div", { class: "memory-bar row" }, wholePage, count, all, none, h("span", { class: "spacer" }), drop);

  const hits = new Rows("Said in sessions", "lines", hitRow);
  const more = button("All matches in sessions", () => view.go("Sessions"), { kind: "quiet", small: true });
  const heading = h("div", { class: "row" }, h("h2", { class: "spacer" }, "Said in sessions"), more);
  const inSessions = h("section", { class: "stack", hidden: true }, heading, hits.element);

  async function load(): Promise<void> {
    const wanted = filters.wanted;
    const matching = JSON.stringify({ ...wanted, oldest_first: null });
    if (matching !== filtered) selected.clear();
    if (matching !== filtered || wanted.oldest_first !== oldestFirst) pager.page = 0;
    [filtered, oldestFirst] = [matching, wanted.oldest_first];
    const answers = await latest(
      Promise.all([
        call("memory/facts", { wanted, page: pager.page }),
        wanted.query ? call("memory/turns", { query: wanted.query, page: 0 }) : null,
        selected.size ? everyMatch() : null,
      ]),
    );
    if (!answers) return;
    const [found, turns, matches] = answers;
    if (matches) {
      const left = matches.filter((fact) => selected.has(keyOf(fact)));
      selected.clear();
      select(left, true);
    }
    [shown, total] = [found.rows, found.total];
    filters.show(found.categories);
    rows.show(shown, nothing());
    pager.show(found);
    hits.show(turns?.rows.slice(0, HITS_IN_SESSIONS) ?? []);
    inSessions.hidden = !turns?.total;
    showSelection();
  }

  function nothing(): [string, Child] {
    if (filters.narrowed)
      return [
        "No fact matches",
        button("Clear the filters", () => {
          filters.clear();
          return load();
        }),
      ];
    if (view.query) return ["No fact matches", "Every word must match. Try fewer, or show retired facts too."];
    return ["No facts yet", "Add one, or approve a proposal."];
  }

  function select(facts: ChosenFact[], on: boolean): void {
    for (const fact of facts) {
      if (on) selected.set(keyOf(fact), fact);
      else selected.delete(keyOf(fact));
    }
    showSelection();
  }

  async function selectAll(): Promise<void> {
    const asked = filtered;
    const matches = await everyMatch();
    if (asked !== filtered) return;
    select(matches, true);
    none.focus();
  }

  function selectNone(): void {
    selected.clear();
    showSelection();
  }

  function showSelection(): void {
    const ticked = shown.map((fact) => selected.has(keyOf(fact)));
    const hadFocus = [none, drop].includes(document.activeElement as HTMLButtonElement);
    for (const [at, box] of rows.element.querySelectorAll("input").entries()) box.checked = ticked[at] ?? false;
    wholePage.checked = ticked.every(Boolean);
    wholePage.indeterminate = !wholePage.checked && ticked.some(Boolean);
    count.textContent = selected.size ? `${figure(selected.size)} of ${figure(total)} selected` : plural(total, "fact");
    bar.hidden = !total;
    all.hidden = !selected.size || selected.size === total;
    none.hidden = drop.hidden = !selected.size;
    if (hadFocus && !selected.size) wholePage.focus();
  }

  /** With Shift, every row back to the last one ticked. */
  function tick(fact: FactRow, on: boolean, range: boolean): void {
    const [here, there] = [keyOf(fact), lastTicked].map((key) => shown.findIndex((one) => keyOf(one) === key));
    select(range && there! >= 0 ? shown.slice(Math.min(here!, there!), Math.max(here!, there!) + 1) : [fact], on);
    lastTicked = keyOf(fact);
  }

  function restore({ ref, id }: FactRow): Promise<void> {
    return view.change(async () => toast(savedNews(await call("memory/restore", { ref }), `Restored memory ${id}.`)));
  }

  function factRow(fact: FactRow): Child[] {
    const box = h("input", { type: "checkbox", "aria-label": `Select memory ${fact.id}` });
    box.onclick = (event) => tick(fact, box.checked, event.shiftKey);
    const isRestorable = ["superseded", "archived"].includes(fact.status);
    const successor = fact.superseded_by ? ` by ${fact.superseded_by}` : "";
    const about = details(
      `Memory ${fact.id}`,
      categoryName(fact.category),
      day(fact.day),
      fact.topics.map((topic) => `#${topic}`).join(" "),
      period(fact),
      enforced(fact),
      fact.vault && badge("Shared", "info"),
      fact.status !== "active" && badge(capitalised(fact.status) + successor, "warn"),
    );
    return [
      h("label", {}, box),
      h("div", { class: "grow" }, said(fact.text), about),
      h(
        "div",
        { class: "actions" },
        isRestorable &&
          button("Restore", () => restore(fact), { kind: "quiet", small: true, title: `Restore memory ${fact.id}` }),
        button("Edit", () => openForm(view, fact), { kind: "quiet", small: true, title: `Edit memory ${fact.id}` }),
        button("Forget", () => forget(view, [fact]), { kind: "quiet", small: true, title: `Forget memory ${fact.id}` }),
      ),
    ];
  }

  const list = h("div", {}, bar, rows.element);
  const element = h("div", { class: "stack" }, filters.element, list, pager.element, inSessions);
  return { element, load, clearFilters: () => filters.clear() };
}
