import { call } from "../api";
import { attempt, button, dialog } from "../controls";
import { fill, h } from "../dom";
import { icon } from "../icons";
import type { Visit } from "../trail";
import { foldersOf, type Row, rowsOf } from "./paths";

const IMAGE = /\.(png|jpe?g|gif|webp|avif|bmp|svg)$/i;

/** The project's pages and images. Only the rows of open folders are drawn. */
export class Tree {
  readonly element = h("div", {
    class: "tree",
    role: "tree",
    "aria-label": "Files",
    onkeydown: (event: KeyboardEvent) => this.steer(event),
  });
  private files: string[] = [];
  private isLoaded = false;
  private rows: Row[] = [];
  private current = "";
  /** The row that Tab leads to. */
  private active = 0;
  private readonly expanded = new Set<string>();
  private readonly whole = new Set<string>();

  constructor(
    private readonly visit: Visit,
    private readonly move: (path: string) => Promise<void>,
  ) {}

  /** The file or folder that has the keyboard, if any. */
  get focused(): string | undefined {
    return this.element.contains(document.activeElement) ? this.rows[this.active]?.path : undefined;
  }

  async load(): Promise<void> {
    const files = await call("files", { images: true });
    const isFirst = !this.isLoaded;
    this.isLoaded = true;
    if (files.length === this.files.length && files.every((file, index) => file === this.files[index])) return;
    this.files = files;
    isFirst ? this.showCurrent() : this.draw();
  }

  focus(): void {
    this.rowElement(this.active)?.focus();
  }

  mark(file: string): void {
    if (file === this.current) return;
    this.current = file;
    for (const folder of foldersOf(file)) this.expanded.add(folder);
    this.showCurrent();
    // It may be new. The sidebar reports a list that cannot be read.
    if (file && this.isLoaded && !this.files.includes(file)) this.load().catch(() => {});
  }

  private showCurrent(): void {
    this.draw(this.current);
    this.rowElement(this.active)?.scrollIntoView({ block: "nearest" });
  }

  private rowElement(index: number): HTMLElement | undefined {
    return this.element.children[index] as HTMLElement | undefined;
  }

  private draw(activePath = this.rows[this.active]?.path): void {
    const hadFocus = this.element.contains(document.activeElement);
    this.rows = rowsOf(this.files, this.expanded, this.whole, this.current);
    this.active = Math.max(
      0,
      this.rows.findIndex(({ path }) => path === activePath),
    );
    const elements = this.rows.map((row, index) => {
      const { kind, path, label, depth } = row;
      const mover = button(`Move ${path}`, () => this.move(path), { kind: "quiet", icon: "move", iconOnly: true });
      mover.tabIndex = -1;
      const element = h(
        "div",
        {
          class: kind,
          role: "treeitem",
          title: path,
          tabindex: index === this.active ? 0 : -1,
          "aria-label": label,
          "aria-level": depth + 1,
          "aria-expanded": kind === "folder" ? String(this.expanded.has(path)) : undefined,
          "aria-selected": String(kind === "file" && path === this.current),
          onclick: (event: MouseEvent) => mover.contains(event.target as Node) || this.choose(index),
        },
        kind === "folder" && icon("down"),
        h("span", {}, label),
        kind !== "more" && mover,
      );
      element.style.setProperty("--depth", String(depth));
      return element;
    });
    fill(this.element, ...elements);
    this.element.hidden = !elements.length;
    if (hadFocus) this.focus();
  }

  private choose(index: number): void {
    const { kind, path } = this.rows[index]!;
    if (kind === "file" && IMAGE.test(path)) {
      const image = h("img", { class: "picture", alt: path, src: `api/image?${new URLSearchParams({ file: path })}` });
      return void dialog(path, [image]);
    }
    if (kind === "file") return void attempt(() => this.visit({ file: path }));
    if (kind === "more") this.whole.add(path);
    else if (!this.expanded.delete(path)) this.expanded.add(path);
    this.draw(kind === "more" ? this.rows[index - 1]!.path : path);
  }

  private moveTo(index: number): void {
    if (!this.rows[index]) return;
    this.rowElement(this.active)!.tabIndex = -1;
    this.active = index;
    this.rowElement(index)!.tabIndex = 0;
    this.focus();
  }

  private steer(event: KeyboardEvent): void {
    const { rows, active } = this;
    const row = rows[active];
    if (!row || event.altKey || event.ctrlKey || event.metaKey) return;
    const isFolder = row.kind === "folder";
    const isOpen = isFolder && this.expanded.has(row.path);
    const parent = rows.findLastIndex(({ depth }, index) => index < active && depth < row.depth);
    const actions: Record<string, () => void> = {
      ArrowDown: () => this.moveTo(active + 1),
      ArrowUp: () => this.moveTo(active - 1),
      ArrowRight: () => (isFolder && !isOpen ? this.choose(active) : this.moveTo(isOpen ? active + 1 : active)),
      ArrowLeft: () => (isOpen ? this.choose(active) : this.moveTo(parent)),
      Home: () => this.moveTo(0),
      End: () => this.moveTo(rows.length - 1),
      Enter: () => this.choose(active),
      " ": () => this.choose(active),
    };
    const action = actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }
}
