import { attempt, field } from "../controls";
import { fill, h } from "../dom";
import { categoryName, figure } from "./parts";
import type { Filter } from "../routes";
import type { View } from "./view";

function select(options: Record<string, string>): HTMLSelectElement {
  return h("select", {}, ...Object.entries(options).map(([value, label]) => h("option", { value }, label)));
}

/** The controls that narrow the list of facts. */
export class Filters {
  readonly element: HTMLElement;
  private readonly category = h("select");
  private readonly since = h("input", { type: "date", max: "9999-12-31" });
  private readonly until = h("input", { type: "date", max: "9999-12-31" });
  private readonly state = select({ "in force": "In force", retired: "Retired", all: "All" });
  private readonly order = select({ newest: "Newest first", oldest: "Oldest first" });

  constructor(
    private readonly view: View,
    onChange: () => unknown,
  ) {
    this.category.onchange = () => (view.category = this.category.value);
    this.element = h(
      "div",
      { class: "memory-filters", onchange: () => attempt(onChange) },
      field("Category", this.category),
      field("Added from", this.since),
      field("Added until", this.until),
      field("Show", this.state),
      field("Order", this.order),
    );
  }

  get wanted(): Filter {
    return {
      query: this.view.query,
      category: this.view.category,
      since: this.since.value || undefined,
      until: this.until.value || undefined,
      state: this.state.value as Filter["state"],
      oldest_first: this.order.value === "oldest",
    };
  }

  get narrowed(): boolean {
    return Boolean(this.view.category || this.since.value || this.until.value) || this.state.value === "retired";
  }

  clear(): void {
    this.view.category = this.since.value = this.until.value = "";
    this.state.value = "in force";
  }

  show(categories: [string, number][]): void {
    const counts = new Map(categories);
    const chosen = this.view.category;
    if (chosen && !counts.has(chosen)) counts.set(chosen, 0);
    const options = [...counts].map(([value, count]) =>
      h("option", { value }, `${categoryName(value)} (${figure(count)})`),
    );
    fill(this.category, h("option", { value: "" }, "All categories"), ...options);
    this.category.value = chosen;
  }
}
