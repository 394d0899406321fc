import { type Act, call, messageOf } from "../api";
import { button, emptyState } from "../controls";
import { fill, h } from "../dom";
import { spelled } from "../shortcuts";
import { oneAtATime } from "../timing";
import type { LogRows } from "../routes";
import { entryCard, reversal } from "./entry";

const PAGE = 20;

/** The file's history, newest first. */
export class HistoryPanel {
  private readonly list = h("div", { class: "stack" });
  readonly element = h(
    "section",
    { class: "stack history", "aria-label": "History" },
    h("h2", {}, "History"),
    this.list,
  );
  log: LogRows | null = null;
  private file = "";
  private count = PAGE;
  private proposals = "";
  /** By all that they show, so that an unchanged card keeps its focus and its open folds. */
  private cards = new Map<string, HTMLElement>();

  constructor(
    private readonly act: Act,
    private readonly review: (id: number) => Promise<void>,
    private readonly onLog: () => void,
  ) {}

  open(file: string): void {
    [this.file, this.count, this.log] = [file, PAGE, null];
    fill(this.list);
  }

  readonly refresh = oneAtATime(async () => {
    const { file, count } = this;
    try {
      const log = await call("history", { file, count });
      if (file !== this.file) return;
      this.log = log;
      this.draw();
    } catch (error) {
      fill(this.list, h("p", { class: "notice bad" }, messageOf(error)));
    }
    this.onLog();
  });

  /** These proposals are being decided in the text, so their cards offer no way round that. */
  setProposals(ids: number[]): void {
    if (String(ids) === this.proposals) return;
    this.proposals = String(ids);
    this.draw();
  }

  private draw(): void {
    if (!this.log) return;
    const cards = new Map<string, HTMLElement>();
    for (const logged of this.log.entries) {
      const entry =
        !logged.has_other_files && this.proposals.split(",").includes(String(logged.id))
          ? { ...logged, remedy: null }
          : logged;
      const key = JSON.stringify([this.file, entry]);
      cards.set(
        key,
        this.cards.get(key) ??
          (entry.kind === "undo" || entry.kind === "redo"
            ? reversal(entry)
            : entryCard(entry, this.file, this.act, this.review)),
      );
    }
    this.cards = cards;
    const older = () => {
      this.count += PAGE;
      return this.refresh();
    };
    const focused = document.activeElement as HTMLElement;
    fill(this.list, ...cards.values(), !cards.size && firstSteps(), this.log.more && button("Show older", older));
    if (this.list.contains(focused)) focused.focus({ preventScroll: true });
  }
}

function firstSteps(): HTMLElement {
  const key = (keys: string) => h("kbd", {}, spelled(keys));
  return emptyState(
    "Nothing asked yet",
    h("p", {}, "Select some text, or none, press ", key("Mod-k"), " and say what you want."),
    h("p", {}, "Or leave markers, with ", key("Mod-Alt-k"), ":"),
    h("span", { class: "marker" }, "/@puffin: make this shorter @/"),
    h("p", {}, "Then Process, ", key("Mod-Enter"), ". Each change shows in place, to accept or reject."),
  );
}
