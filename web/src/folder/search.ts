import { call } from "../api";
import { attempt } from "../controls";
import { fill, h, plural } from "../dom";
import { afterPause, oneAtATime } from "../timing";
import type { Visit } from "../trail";
import { placeList } from "./places";
import type { Pane } from "./sidebar";

/** Finds words in all the project's pages. */
export class Search implements Pane {
  private readonly query = h("input", {
    type: "search",
    maxlength: 500,
    "aria-label": "Search all pages",
    placeholder: "Words in any page",
    oninput: afterPause(() => attempt(this.load), 250, 2000),
    onkeydown: (event: KeyboardEvent) => this.steer(event),
  });
  private readonly count = h("p", { class: "muted", role: "status" });
  private readonly hits = h("div");
  readonly element = h("div", { class: "stack" }, this.query, this.count, this.hits);
  private shown = "";

  constructor(private readonly visit: Visit) {}

  readonly load = oneAtATime(async () => {
    const words = this.query.value.trim();
    const found = words ? await call("search", { words }) : { hits: [], total: 0 };
    const { hits, total } = found;
    const cut = total > hits.length ? `. The first ${hits.length} are listed, so add a word.` : "";
    this.count.textContent = words && (total ? plural(total, "line") + cut : "Not found in any page");
    if (JSON.stringify(found) === this.shown) return;
    this.shown = JSON.stringify(found);
    fill(
      this.hits,
      placeList(hits, this.visit, (hit) => [hit.before, h("mark", {}, hit.words), hit.after]),
    );
  });

  focus(): void {
    this.query.focus();
    this.query.select();
  }

  private steer(event: KeyboardEvent): void {
    if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    void attempt(() => this.load().then(() => this.hits.querySelector("button")?.focus()));
  }
}
