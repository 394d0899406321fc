import { button, emptyState } from "../controls";
import { capitalised, type Child, fill, h } from "../dom";
import type { SavedFact } from "../routes";

export const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

export const figure = (count: number): string => count.toLocaleString("en");

export const categoryName = (category: string): string => capitalised(category.replaceAll("_", " "));

export const command = (words: string): HTMLElement => h("code", {}, `docedit memory ${words}`);

/** The text, with whatever the pattern's one group matches set in `tag`. */
export function setOff(text: string, pattern: RegExp, tag: "code" | "strong"): Child[] {
  return text.split(pattern).map((piece, at) => (at % 2 ? h(tag, {}, piece) : piece));
}

/** Remembered text, in its own direction, with its line breaks and code spans. */
export function said(text: string, tag: "p" | "blockquote" = "p"): HTMLElement {
  return h(tag, { class: "said", dir: "auto" }, ...setOff(text, /(?<!`)`([^`\n]+)`(?!`)/, "code"));
}

/** Small print, with a dot between the parts. */
export function details(...parts: Child[]): HTMLElement {
  return h("p", { class: "memory-details" }, ...parts.map((part) => part && h("span", {}, part)));
}

/** From the start of an ISO date, in no time zone. */
export function day(iso: string): string {
  const date = new Date(`${iso.slice(0, 10)}T12:00`);
  return date.toLocaleDateString("en-GB", { day: "numeric", month: "short", year: "numeric" });
}

/** The pairs of terms that a fact has every edit checked for. */
export function enforced({ terms }: Pick<SavedFact, "terms">): string {
  const pairs = terms.map(([avoid, write]) => `“${write}” for “${avoid}”`).join(", ");
  return pairs && `Edits and lint will ask for ${pairs}.`;
}

export function savedNews(
  saved: SavedFact,
  lead = `Saved memory ${saved.id} under ${categoryName(saved.category)}.`,
): string {
  if (!saved.is_new) return `Memory ${saved.id} already says so, and was reinforced.`;
  const conflict = saved.contradicts.length ? ` It may contradict ${saved.contradicts.join(", ")}: see Conflicts.` : "";
  const repeat = saved.repeats.length ? ` It may repeat ${saved.repeats.join(", ")}, and both are kept.` : "";
  return `${lead}${conflict}${repeat} ${enforced(saved)}`.trim();
}

/** Wraps requests so that an answer that a later request has overtaken comes back as null. */
export function latestOnly(): <Result>(request: Promise<Result>) => Promise<Result | null> {
  let latest: Promise<unknown>;
  return async (request) => {
    latest = request;
    const result = await request;
    return latest === request ? result : null;
  };
}

/** A list that keeps its unchanged rows, and the keyboard's place, when it is shown anew. */
export class Rows<Row> {
  readonly element: HTMLElement;
  private drawn = new Map<string, HTMLElement>();

  constructor(
    label: string,
    kind: "lines" | "cards",
    private readonly draw: (row: Row) => Child[],
  ) {
    this.element = h("ul", { class: `memory-${kind}`, "aria-label": label, onkeydown: stepThroughRows });
    // The second half of a double click would fall on whichever row has moved up.
    for (const type of kind === "cards" ? (["mousedown", "click"] as const) : []) {
      this.element.addEventListener(type, ignoreSecondClick, { capture: true });
    }
  }

  show(rows: Row[], empty?: [title: string, ...help: Child[]]): void {
    const old = [...this.element.children];
    const focused = document.activeElement as HTMLElement | null;
    const place = old.findIndex((row) => row.contains(focused));
    const keyed = new Map(rows.map((row) => [JSON.stringify(row), row]));
    this.drawn = new Map(
      [...keyed].map(([key, row]) => [key, this.drawn.get(key) ?? h("li", { tabindex: -1 }, ...this.draw(row))]),
    );
    const fresh = [...this.drawn.values()];
    if (!fresh.length && empty) fresh.push(h("li", { class: "none", tabindex: -1 }, emptyState(...empty)));
    if (fresh.length === old.length && fresh.every((row, at) => row === old[at])) return;
    fill(this.element, ...fresh);
    // The row and not its button, so that a second Enter settles nothing unread.
    if (place >= 0) (focused?.isConnected ? focused : (fresh[place] ?? fresh.at(-1)))?.focus({ preventScroll: true });
  }
}

function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail < 2 || !(event.target as Element).closest("button")) return;
  event.preventDefault();
  event.stopPropagation();
}

function stepThroughRows(event: KeyboardEvent): void {
  const row = (event.target as Element).closest<HTMLElement>("li[tabindex]");
  const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[event.key];
  if (!row || !(next instanceof HTMLElement)) return;
  event.preventDefault();
  const controls = (within: Element) => [...within.querySelectorAll<HTMLElement>("input, button")];
  const column = controls(row).indexOf(event.target as HTMLElement);
  (controls(next)[column] ?? next).focus();
}

export class Pager {
  page = 0;
  readonly element = h("div", { class: "memory-pager", hidden: true });
  private pages = 1;
  private readonly label = h("span", { class: "muted" });
  private readonly back: HTMLButtonElement[];
  private readonly onward: HTMLButtonElement[];

  /** `load` fetches `page`. Then `top` is scrolled to. */
  constructor(
    load: () => Promise<void>,
    top: Element,
    private readonly noun = "Page",
  ) {
    const to = (label: string, page: () => number) =>
      button(
        label,
        async () => {
          this.page = page();
          await load();
          top.scrollIntoView({ block: "start" });
        },
        { small: true },
      );
    this.back = [to("First", () => 0), to("Previous", () => Math.max(0, this.page - 1))];
    this.onward = [to("Next", () => this.page + 1), to("Last", () => this.pages - 1)];
    this.element.append(...this.back, this.label, ...this.onward);
  }

  show({ page, pages }: { page: number; pages: number }): void {
    const focused = document.activeElement;
    [this.page, this.pages] = [page, pages];
    this.element.hidden = pages < 2;
    this.label.textContent = `${this.noun} ${figure(page + 1)} of ${figure(pages)}`;
    for (const one of this.back) one.disabled = page === 0;
    for (const one of this.onward) one.disabled = page === pages - 1;
    if (this.element.contains(focused) && focused?.matches(":disabled")) {
      (page ? this.back[1] : this.onward[0])?.focus({ preventScroll: true });
    }
  }
}
