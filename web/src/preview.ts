import type { EditorView } from "@codemirror/view";
import { h } from "./dom";
import { currentMarkers } from "./editor/markers";
import { parse, sanitised } from "./markdown/render";
import type { Chunk } from "./markdown/chunks";
import { afterPause, oneAtATime } from "./timing";

// Up to this many new chunks are drawn at once. More wait until they are scrolled to.
const MOST_AT_ONCE = 40;
// After a jump, the editor's own scrolling must not move the preview off its heading.
const HOLD_MS = 500;
const CHARACTERS_PER_PIXEL = 3;

/** The rendered document. Only the chunks that changed are replaced. */
export class Preview {
  private readonly page = h("article", { class: "prose" });
  readonly element = h("section", { class: "preview", "aria-label": "Preview", tabindex: 0 }, this.page);
  private source: { name: string; view: EditorView } | null = null;
  private heldUntil = 0;
  private chunks: Chunk[] = [];
  private readonly undrawn = new WeakMap<Element, string>();
  private readonly nearView = new IntersectionObserver(
    (seen) => {
      for (const { target, isIntersecting } of seen) if (isIntersecting) this.draw(target as HTMLElement);
    },
    { root: this.element, rootMargin: "100%" },
  );

  show(source: { name: string; view: EditorView } | null): void {
    if (source === this.source) return;
    this.source = source;
    this.replace([]);
    void this.refresh();
  }

  readonly refresh = oneAtATime(async () => {
    const { source } = this;
    if (!source) return;
    const markers = currentMarkers(source.view);
    const chunks = await parse({ text: source.view.state.doc.toString(), html: true, markers });
    if (source !== this.source) return;
    const first = this.chunks.length === 0;
    this.replace(chunks);
    if (first) this.follow();
  });

  readonly refreshSoon = afterPause(this.refresh, 200, 2000);

  /** Scroll to what is at the top of the editor, or towards its end, to what is at the bottom. */
  follow(): void {
    if (!this.source || performance.now() < this.heldUntil) return;
    const { view } = this.source;
    const { scrollTop, scrollHeight, clientHeight } = view.scrollDOM;
    const share = scrollTop / Math.max(1, scrollHeight - clientHeight);
    const height = scrollTop + share * clientHeight;
    const block = view.lineBlockAtHeight(height);
    const line = view.state.doc.lineAt(block.from).number - 1 + Math.min(1, (height - block.top) / block.height);
    const index = this.chunks.findLastIndex((chunk) => chunk.line <= line);
    const [chunk, box] = [this.chunks[index], this.page.children[index] as HTMLElement | undefined];
    if (!chunk || !box || !scrollTop) return this.element.scrollTo(0, 0);
    this.draw(box);
    const within = (line - chunk.line) / ((this.chunks[index + 1]?.line ?? view.state.doc.lines) - chunk.line);
    this.element.scrollTo(0, box.offsetTop + within * box.offsetHeight - share * this.element.clientHeight);
  }

  /** Put a line, counted from 1, at the top. */
  async goTo(line: number): Promise<void> {
    await this.refresh();
    const index = this.chunks.findLastIndex((chunk) => chunk.line < line);
    const [chunk, box] = [this.chunks[index], this.page.children[index] as HTMLElement | undefined];
    if (!chunk || !box || !this.source) return;
    this.draw(box);
    const lines = (this.chunks[index + 1]?.line ?? this.source.view.state.doc.lines) - chunk.line;
    this.heldUntil = performance.now() + HOLD_MS;
    this.element.scrollTo(0, box.offsetTop + ((line - 1 - chunk.line) / lines) * box.offsetHeight - 16);
  }

  /** From a footnote's reference to the note, or back. */
  crossTo(link: HTMLAnchorElement): void {
    const other = `a[type=${link.type === "note" ? "back" : "note"}][title="${CSS.escape(link.title)}"]`;
    if (this.page.lastElementChild) this.draw(this.page.lastElementChild as HTMLElement);
    this.page.querySelector<HTMLElement>(other)?.focus();
  }

  private replace(chunks: Chunk[]): void {
    const spare = Map.groupBy([...this.page.children], (_, index) => this.chunks[index]!.html);
    const fresh: HTMLElement[] = [];
    const boxes = chunks.map(({ html }) => spare.get(html)?.shift() ?? fresh[fresh.push(this.box(html)) - 1]!);
    for (const box of [...spare.values()].flat()) {
      this.nearView.unobserve(box);
      box.remove();
    }
    let next = this.page.firstElementChild;
    for (const box of boxes) {
      if (box === next) next = next.nextElementSibling;
      else this.page.insertBefore(box, next);
    }
    this.chunks = chunks;
    for (const box of fresh) fresh.length <= MOST_AT_ONCE ? this.draw(box) : this.nearView.observe(box);
  }

  private box(html: string): HTMLElement {
    const box = h("div");
    box.style.height = `${html.length / CHARACTERS_PER_PIXEL}px`;
    this.undrawn.set(box, html);
    return box;
  }

  private draw(box: HTMLElement): void {
    const html = this.undrawn.get(box);
    if (html === undefined || !this.source) return;
    this.undrawn.delete(box);
    this.nearView.unobserve(box);
    box.style.height = "";
    box.append(sanitised(html, this.source.name));
  }
}
