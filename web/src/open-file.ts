import { isolateHistory } from "@codemirror/commands";
import { Annotation, ChangeSet, type Extension, type Text, Transaction } from "@codemirror/state";
import { EditorView, type ViewUpdate } from "@codemirror/view";
import { ApiError, call, messageOf, type Reply } from "./api";
import { between } from "./editor/differences";
import { takeIn } from "./editor/outside";
import { surveyed } from "./editor/survey";
import type { Owner } from "./owners";
import { afterPause, oneAtATime } from "./timing";
import type { Clashed, Edit, Endings, Opened, Range, Unsaved, Synced, Survey } from "./routes";

export type Trouble = Clashed | Unsaved | { state: "unreachable"; message: string; drafted: false };

/** What the author made of a clash, and the same with their own side wherever they kept only the disk's. */
export interface Choice {
  text: string;
  withMine: string;
}

/** Marks a change that the author did not just type, and so has nothing new to save. */
const notTyped = Annotation.define<true>();

/**
 * A file in the editor, kept in step with the disk. The text is always `base`, which came from the file, plus
 * `unsaved`. Only those edits are sent, and the server merges them with whatever else has happened.
 */
export class OpenFile {
  readonly name: string;
  readonly view: EditorView;
  /** Why the last save failed, if it did. */
  trouble: Trouble | null = null;
  readOnly = false;
  /** Typing that was saved, and that another program has taken away since. */
  lost: Synced["lost"] = {};
  /** Why no version could be kept of the last save. */
  warning: string | null = null;
  /** Named at the launch, and not on disk until something is typed. */
  isNew: boolean;

  private base: Text;
  /** The server's name for `base`. */
  revision: string;
  private unsaved: ChangeSet;
  /** The BOM and the line endings that the file has with `base`. */
  private endings: Endings;
  /** The text of which the server holds a draft. */
  private drafted: Text | null = null;
  /** For each request or verdict under way, the changes since it began. */
  private readonly journals = new Set<{ changes: ChangeSet }>();
  /** What the author made of a clash, until it is its turn to be saved. */
  private resolution: (() => void) | null = null;
  private closed = false;
  /** How many requests have been sent, and the number of the last that is known to be saved. */
  private sent = 0;
  private heard = 0;

  constructor(
    opened: Opened,
    private readonly owner: Owner,
    extensions: Extension,
    private readonly onState: (file: OpenFile) => void,
  ) {
    this.name = opened.file;
    this.isNew = opened.new;
    this.revision = opened.revision;
    this.endings = opened.endings;
    const listener = EditorView.updateListener.of((update) => update.docChanged && this.changed(update));
    this.view = new EditorView({ doc: opened.text, extensions: [extensions, listener] });
    this.base = this.view.state.doc;
    this.unsaved = ChangeSet.empty(this.base.length);
    this.view.dispatch({
      changes: fromEdits(opened.edits, this.base),
      annotations: Transaction.addToHistory.of(false),
    });
  }

  get dirty(): boolean {
    return !this.unsaved.empty;
  }

  /** Whether some typing exists nowhere but in this tab. */
  get atRisk(): boolean {
    return this.dirty && this.drafted !== this.view.state.doc;
  }

  /** The text as the file would hold it, with its BOM and each line's ending. */
  get raw(): string {
    const endings = this.endings.runs.flatMap(([ending, count]) => Array<string>(count).fill(ending));
    const back = this.unsaved.invertedDesc;
    const ending = (at: number) => endings[this.base.lineAt(back.mapPos(at, 1)).number - 1] ?? endings[0] ?? "\n";
    const text = this.view.state.doc.toString().replace(/\n/g, (_, at) => ending(at));
    return (this.endings.bom ? "\ufeff" : "") + text.toWellFormed();
  }

  /** Where a stretch of the text lies in that of `revision`. */
  inRevision({ from, to }: Range): [number, number] {
    const back = this.unsaved.invertedDesc;
    return [back.mapPos(from, 1), back.mapPos(to, -1)];
  }

  /** Gathers the text's changes from now until `end`. */
  journal(): { changes: ChangeSet; end(): void } {
    const journal = {
      changes: ChangeSet.empty(this.view.state.doc.length),
      end: (): void => void this.journals.delete(journal),
    };
    this.journals.add(journal);
    return journal;
  }

  /** Save, and take in changes from the disk. Never rejects: a failure is left in `trouble`. */
  readonly sync = oneAtATime(async () => {
    if (this.closed) return;
    this.resolution?.();
    const text = this.view.state.doc;
    try {
      await this.ask("sync", (reply, since, number) => {
        this.trouble = reply.state === "saved" ? null : reply;
        this.drafted = this.trouble?.drafted ? text : null;
        if (reply.state !== "saved") return;
        // Asked for again, like a reply that was lost. By the end of the word, the file may have changed once more.
        if (reply.edits.length && this.composing) return this.saveSoon();
        this.heard = number;
        this.saved(reply, text, since);
      });
    } catch (error) {
      const failure = { message: messageOf(error), drafted: false } as const;
      const unreachable = error instanceof ApiError && error.unreachable;
      this.trouble = unreachable
        ? { state: "unreachable", ...failure }
        : { state: "refused", missing: false, moved_to: null, taken: false, ...failure };
    }
    this.onState(this);
  });

  /** Have the engine say where the markers and the changes under review are. */
  readonly survey = oneAtATime(async () => {
    if (this.closed) return;
    if (this.composing) return this.surveySoon();
    const show = (survey: Survey, since: ChangeSet) =>
      this.composing ? this.surveySoon() : this.view.dispatch({ effects: surveyed.of({ survey, since }) });
    // The marks stay as they were. Whatever is wrong is reported by the next save or run.
    await this.ask("survey", show).catch(() => {});
  });

  /** Whether this is still how the text `ours` clashes with the disk. */
  clashesAs(clash: Clashed, ours: Text): boolean {
    const { trouble, view } = this;
    return trouble?.state === "clash" && trouble.revision === clash.revision && view.state.doc.eq(ours);
  }

  /** Put `text`, which the author made of both sides, in their place. False if either is no longer as it was. */
  async resolve(clash: Clashed, ours: Text, { text, withMine }: Choice): Promise<boolean> {
    let resolved = false;
    // A save that is under way may yet settle the clash.
    this.resolution = () => {
      this.resolution = null;
      if (!(resolved = this.clashesAs(clash, ours))) return;
      takeIn(this.view, between(ours.toString(), withMine), notTyped.of(true));
      // Giving up their own words is the author's step, so Ctrl+Z takes it back.
      this.view.dispatch({
        changes: between(withMine, text),
        annotations: [notTyped.of(true), isolateHistory.of("full")],
      });
      this.base = this.view.state.toText(clash.text);
      this.revision = clash.revision;
      this.heard = this.sent;
      this.unsaved = between(clash.text, text);
    };
    await this.sync();
    return resolved;
  }

  /** Make the text `text`, as if by typing, and save it. */
  retype(text: string): Promise<void> {
    const changes = between(this.view.state.doc.toString(), text);
    let first: number | undefined;
    changes.iterChangedRanges((_from, _to, _newFrom, newTo) => (first ??= newTo));
    const selection = first === undefined ? undefined : { anchor: first };
    this.view.dispatch({
      changes,
      selection,
      scrollIntoView: true,
      userEvent: "input",
      annotations: isolateHistory.of("full"),
    });
    this.view.focus();
    return this.sync();
  }

  /** For a page that is going away, and so cannot wait for its turn or for a reply. */
  saveAtOnce(): void {
    if (this.atRisk) call("sync", this.request()).catch(() => {});
  }

  /** Give up the typing that could not be saved. */
  async discard(): Promise<void> {
    this.closed = true;
    // A save that is under way would leave a draft again.
    await this.sync();
    await call("discard", { file: this.name, owner: this.owner.id }).finally(() => this.close());
  }

  close(): void {
    this.closed = true;
    this.view.destroy();
    this.owner.release();
  }

  private readonly saveSoon: () => void = afterPause(this.sync, 500, 3000);
  private readonly surveySoon: () => void = afterPause(this.survey, 200, 2000);

  /** An input method whose line is redrawn loses its place, and types its letters twice. */
  private get composing(): boolean {
    return !this.closed && this.view.compositionStarted && this.view.hasFocus;
  }

  private changed({ changes, transactions }: ViewUpdate): void {
    for (const journal of this.journals) journal.changes = journal.changes.compose(changes);
    this.surveySoon();
    if (transactions.some((one) => one.annotation(notTyped))) return;
    const wasDirty = this.dirty;
    this.unsaved = this.unsaved.compose(changes);
    this.saveSoon();
    if (!wasDirty) this.onState(this);
  }

  private saved(reply: Synced, sent: Text, since: ChangeSet): void {
    const news = fromEdits(reply.edits, sent);
    this.base = news.apply(sent);
    this.revision = reply.revision;
    this.endings = reply.endings;
    this.unsaved = since.map(news, true);
    [this.readOnly, this.lost, this.warning] = [reply.read_only, reply.lost, reply.warning];
    this.isNew &&= !this.base.length;
    if (!news.empty) takeIn(this.view, news.map(since), notTyped.of(true));
  }

  private request() {
    const { name: file, owner, revision, heard } = this;
    const edits = toEdits(this.unsaved, this.base, this.view.state.doc);
    return { file, owner: owner.id, revision, edits, sent: ++this.sent, heard, new: this.isNew };
  }

  /** `use` runs before any further typing, with what has changed since the request described the text. */
  private async ask<Name extends "sync" | "survey">(
    route: Name,
    use: (reply: NonNullable<Reply<Name>>, since: ChangeSet, number: number) => void,
  ): Promise<void> {
    const [base, body] = [this.base, this.request()];
    const journal = this.journal();
    try {
      const reply =
        (await call<"sync" | "survey">(route, body)) ??
        (await call<"sync" | "survey">(route, { ...body, base: base.toString().toWellFormed() }))!;
      if (!this.closed) use(reply as NonNullable<Reply<Name>>, journal.changes, body.sent);
    } finally {
      journal.end();
    }
  }
}

function fromEdits(edits: Edit[], text: Text): ChangeSet {
  return ChangeSet.of(
    edits.map(([from, to, insert]) => ({ from, to, insert })),
    text.length,
  );
}

/** No edit may part the halves of an emoji, which the server counts as one character. */
function toEdits(changes: ChangeSet, before: Text, after: Text): Edit[] {
  const splits = (at: number) => Number(at > 0 && before.sliceString(at - 1, at + 1).codePointAt(0)! > 0xffff);
  const edits: Edit[] = [];
  changes.iterChangedRanges((from, to, newFrom, newTo) => {
    const [left, right] = [splits(from), splits(to)];
    edits.push([from - left, to + right, after.sliceString(newFrom - left, newTo + right).toWellFormed()]);
  });
  return edits;
}
