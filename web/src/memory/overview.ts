import { button } from "../controls";
import { type Child, fill, h, plural } from "../dom";
import { categoryName, command, day, figure, Rows } from "./parts";
import { type Tier, tierCard } from "./tiers";
import type { MemoryOn } from "../routes";
import type { Pane, Tab, View } from "./view";

/** It is done in a tab, or by a command. */
type Chore = { count?: string; text: string; tab?: Tab; run?: string };

export function overviewPane(view: View): Pane {
  const warnings = h("div", { class: "stack" });
  const figures = h("div", { class: "memory-figures" });
  const chores = new Rows("Waiting for you", "lines", choreRow);
  const tiers = new Rows("Tiers", "cards", tierCard);
  const categories = new Rows("Categories", "lines", categoryRow);
  tiers.element.classList.add("tiers");
  categories.element.classList.add("categories");
  const section = (title: string, list: HTMLElement) => h("section", { class: "stack" }, h("h2", {}, title), list);
  const [tierSection, categorySection] = [section("Tiers", tiers.element), section("Categories", categories.element)];

  function choreRow({ count, text, tab, run }: Chore): Child[] {
    const action = tab && button("Review", () => view.go(tab), { small: true, title: `Review ${tab.toLowerCase()}` });
    return [h("p", { class: "grow" }, count && h("strong", {}, count), text), action, run && command(run)];
  }

  function categoryRow([category, count, most]: [string, number, number]): Child[] {
    const bar = h("span", { class: "bar" });
    bar.style.width = `${(100 * count) / most}%`;
    const onclick = () => view.showCategory(category);
    const parts = [h("span", {}, categoryName(category)), h("span", {}, bar), h("span", {}, figure(count))];
    return [h("button", { type: "button", onclick }, ...parts)];
  }

  async function load(): Promise<void> {
    const { status } = view;
    fill(warnings, ...status.warnings.map((warning) => h("p", { class: "notice warn" }, warning)));
    warnings.hidden = !status.warnings.length;
    fill(figures, ...figuresOf(status));
    chores.show(choresOf(status));
    tiers.show(Object.entries(status.tokens) as [Tier, number][]);
    tierSection.hidden = !status.exists;
    const counts = Object.entries(status.categories).sort(([, one], [, other]) => other - one);
    categories.show(counts.map(([name, count]) => [name, count, counts[0]![1]]));
    categorySection.hidden = !counts.length;
  }

  const waiting = section("Waiting for you", chores.element);
  const columns = h("div", { class: "columns" }, waiting, categorySection);
  return { element: h("div", { class: "memory-overview" }, warnings, figures, columns, tierSection), load };
}

function figuresOf(status: MemoryOn): Child[] {
  const one = (value: string, label: string) =>
    h("p", {}, h("span", { class: "figure" }, value), " ", h("span", { class: "muted" }, label));
  return [
    one(figure(status.items), status.items === 1 ? "fact in force" : "facts in force"),
    status.vault && one(figure(status.vault_items), `of them from the vault ${status.vault}`),
    one(figure(status.retired), "retired"),
    one(figure(status.sessions), status.sessions === 1 ? "session" : "sessions"),
    status.last_session && one(day(status.last_session), "last session"),
  ];
}

function choresOf({ proposals, patterns, conflicts, inbox, unsorted, upkeep_due: upkeep }: MemoryOn): Chore[] {
  const chores: Chore[] = [];
  if (conflicts) chores.push({ count: plural(conflicts, "conflict"), text: " to settle", tab: "Conflicts" });
  if (proposals) chores.push({ count: plural(proposals, "proposal"), text: " to approve or reject", tab: "Proposals" });
  if (patterns) chores.push({ count: plural(patterns, "pattern"), text: " to apply or dismiss", tab: "Patterns" });
  if (inbox) chores.push({ count: plural(inbox, "session"), text: " to learn from", run: "save" });
  if (unsorted) chores.push({ count: plural(unsorted, "session"), text: " in no project yet", run: "sort" });
  if (upkeep.length) chores.push({ text: "Upkeep is due", run: "save" });
  return chores.length ? chores : [{ text: "Nothing is waiting." }];
}
