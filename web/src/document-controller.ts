import { type EditorState, Transaction } from "@codemirror/state";
import { EditorView, type ViewUpdate } from "@codemirror/view";
import { type Act, type Action, type Body, call, messageOf } from "./api";
import { clearToast, confirm, toast } from "./controls";
import { ReviewDialog } from "./dialogs/review";
import { fill, h } from "./dom";
import { changePositions, onVerdict } from "./editor/changes";
import { between } from "./editor/differences";
import { liveInCode } from "./editor/inserting";
import { type Instruction, onInstruction } from "./editor/instructing";
import { resume } from "./editor/outside";
import { writing } from "./editor/setup";
import { onSettling } from "./editor/suggestions";
import { lastSurvey } from "./editor/survey";
import { type Command, HeldKeys } from "./held-keys";
import { showImages } from "./markdown/render";
import { OpenFile } from "./open-file";
import { liveOwners, newOwner, type Owner, whenGone } from "./owners";
import { Activity } from "./panel/activity";
import { HistoryPanel } from "./panel/history";
import { QuestionsPanel } from "./panel/questions";
import { Preview } from "./preview";
import { Reviewing } from "./reviewing";
import { SaveState } from "./saving";
import { oneAtATime } from "./timing";
import type { Opened, Pulse } from "./routes";

/** What the controller tells the frame around it. */
export interface ControllerEvents {
  /** The file, its markers, its history or its call is not as it was. */
  changed(): void;
  /** Another tab, or this one, may have changed the choices. */
  choicesChanged(): Promise<void>;
  /** The panel has something that the author must see. */
  needsPanel(): void;
  /** The file's text has changed on disk, or with `edited`, docedit has changed some files. */
  filesChanged(edited: boolean): void;
  calls(calls: Pulse["calls"]): void;
  /** The author has answered, so a call over a folder may need their word again. */
  answered(): void;
}

const RETRY_MS = 2000;
const MOST_RESUMED = 30;

/** The open file and everything that shows it, kept up with the server. */
export class DocumentController {
  file: OpenFile | null = null;
  readonly sheet = h("div", { class: "sheet" });
  readonly preview = new Preview();
  readonly saveState = new SaveState(
    (next) => this.open(this.leaveFor(next)),
    () => this.restoreDraft(),
  );
  readonly activity = new Activity(() => this.cancel());
  readonly review = new ReviewDialog((route, body) => this.act(route, body));
  readonly reviewing = new Reviewing((route, body) => this.act(route, body), this.review.open);
  readonly questions = new QuestionsPanel((questions, answers) => this.act("answer", { questions, answers }));
  readonly history = new HistoryPanel(
    (route, body) => this.act(route, body),
    this.review.open,
    () => this.events.changed(),
  );
  private pulse: Pulse = { calls: {}, choices: null, images: 0, file: null, history: null, drafts: 0 };
  private retry: number | undefined;
  private typedSinceAsking = false;
  /** The keys for the file that was chosen last, until it is open. */
  private held: HeldKeys | null = null;
  private opening: Promise<unknown> = Promise.resolve();
  /** How the last few files were left, for their cursors and their Ctrl+Z. */
  private readonly left = new Map<string, EditorState>();

  constructor(private readonly events: ControllerEvents) {}

  get working(): boolean {
    return Boolean(this.file && this.pulse.calls[this.file.name]?.running);
  }

  /** Every key from now on goes to that file, however long it takes to name and to open. `arrive` comes first. */
  async open(
    name: string | Promise<string>,
    anyDraft = false,
    arrive?: (file: OpenFile) => Promise<void>,
  ): Promise<void> {
    const held = (this.held = new HeldKeys());
    this.sheet.inert = true;
    const release = () => {
      held.close();
      if (held !== this.held) return;
      this.held = null;
      this.sheet.inert = false;
      this.file?.view.focus();
    };
    const opened = this.opening.then(async () => {
      try {
        const file = await this.load(await name, anyDraft);
        await arrive?.(file);
        await held.composed;
        release();
        held.playInto(file.view);
      } catch (error) {
        release();
        throw held.text
          ? new Error(`${messageOf(error)}\nWhat you typed meanwhile is in no file: ${held.text}`)
          : error;
      }
    });
    this.opening = opened.catch(() => {});
    await opened;
    await Promise.all([this.refresh(), this.catchUp()]);
  }

  /** Open a file under its new name, with its cursor and its Ctrl+Z. */
  followMove(name: string, newName: string): Promise<void> {
    if (this.file?.name === name) this.left.set(newName, this.file.view.state);
    return this.open(newName);
  }

  /** Keep keys out of the text while `work` is under way. */
  async holdingKeys<Result>(work: () => Promise<Result>): Promise<Result> {
    this.sheet.inert = true;
    try {
      return await work();
    } finally {
      this.sheet.inert = Boolean(this.held);
      this.file?.view.focus();
    }
  }

  /** Run a command in the editor, or in that of the file which is being opened. */
  edit(command: Command): unknown {
    return this.held ? this.held.defer(command) : this.file && command(this.file.view);
  }

  /** A tab that had the file open before takes back its own draft, and no other unless `anyDraft`. */
  private async load(name: string, anyDraft: boolean): Promise<OpenFile> {
    if (name === this.file?.name && !anyDraft) return this.file;
    await this.reviewing.queue;
    const owner = await newOwner();
    const store = (file: string) => JSON.stringify([location.pathname, file]);
    try {
      const earlier = anyDraft ? null : sessionStorage.getItem(store(name));
      const opened = await call("open", { file: name, owner: owner.id, earlier, live: await liveOwners() });
      sessionStorage.setItem(store(opened.file), owner.id);
      // From the last look at the old file to its closing, nothing may wait, or a change could slip in.
      for (let old = this.file; old?.atRisk; old = this.file) {
        await old.sync();
        if (old.trouble && !old.trouble.drafted) throw new Error(`${old.name} is not saved, so it stays open.`);
      }
      this.close();
      return this.show(opened, owner);
    } catch (error) {
      owner.release();
      throw error;
    }
  }

  private show(opened: Opened, owner: Owner): OpenFile {
    const extensions = [
      writing,
      liveInCode.of(opened.live_in_code),
      onVerdict.of((subject, accept) => this.reviewing.decide(file.view, subject, accept)),
      onInstruction.of((instruction) => this.instruct(instruction)),
      onSettling.of((position, accept) => this.reviewing.settleAt(file, position, accept)),
      EditorView.updateListener.of((update) => this.updated(update)),
      EditorView.domEventObservers({ scroll: () => this.preview.follow() }),
    ];
    const file: OpenFile = new OpenFile(opened, owner, extensions, (one) => one === this.file && this.showSaving(one));
    this.file = file;
    fill(this.sheet, file.view.dom);
    const left = this.left.get(file.name);
    if (left) resume(file.view, left);
    clearToast("error");
    this.history.open(file.name);
    this.saveState.show(file);
    this.activity.show(file.name, this.pulse.calls[file.name]);
    this.showSurvey(file);
    this.saveState.showDrafts(0);
    if (opened.edits.length) toast(`Restored typing that had not been saved in ${file.name}.`);
    return file;
  }

  /** No event says that a disk has room again, or that the network is back. */
  private showSaving(file: OpenFile): void {
    this.saveState.show(file);
    clearTimeout(this.retry);
    const movedTo = file.trouble?.state === "refused" && file.trouble.moved_to;
    if (movedTo && !file.dirty && !this.held) {
      // If it cannot be opened, the note above the text still says where it went.
      this.followMove(file.name, movedTo).catch(() => {});
    }
    if (file.trouble && file.trouble.state !== "clash")
      this.retry = setTimeout(() => file.sync().then(this.catchUp), RETRY_MS);
  }

  readonly act: Act = async (route, body) => {
    const file = this.file && (await this.savedFile());
    const newest = this.history.log?.entries[0]?.id;
    this.activity.dismiss();
    clearToast();
    try {
      const reply = await call<Action>(route, { file: file?.name ?? "", ...body } as Body<Action>);
      if (reply && "reason" in reply) {
        const why = h("p", { class: "notice warn" }, reply.reason);
        if (await confirm("Undo the rest?", why, "Undo the rest")) await this.act("undo", { ...body, partial: true });
      } else if (reply?.length) toast(reply.join("\n"));
    } finally {
      await Promise.all([this.refresh(), this.catchUp()]);
    }
    if (route === "answer/entry") this.events.answered();
    // The button that was pressed may be gone.
    if (document.activeElement === document.body) file?.view.focus();
    const entry = this.history.log?.entries[0];
    if (entry?.state === "failed" && entry.id !== newest) this.events.needsPanel();
  };

  async savedFile(): Promise<OpenFile> {
    const { file } = this;
    if (!file) throw new Error("Open a file first.");
    await file.sync();
    if (file.trouble) throw new Error(`${file.name} must be saved first. The note above the text says why it is not.`);
    return file;
  }

  /** Ask the server what has changed, and catch up. Never rejects. */
  readonly catchUp: () => Promise<void> = oneAtATime(async () => {
    const { file, pulse: last } = this;
    const live = await liveOwners();
    whenGone(live, this.catchUp);
    const pulse = await call("pulse", { file: file?.name ?? null, live }).catch(() => null);
    if (Boolean(pulse) === (file?.trouble?.state === "unreachable")) await file?.sync();
    if (!pulse) return this.activity.show("", undefined);
    if (file !== this.file) return;
    this.pulse = pulse;
    this.saveState.showDrafts(pulse.drafts);
    this.events.calls(pulse.calls);
    showImages(pulse.images);
    if (pulse.history !== last.history || pulse.file !== last.file || pulse.choices !== last.choices)
      this.events.filesChanged(pulse.history !== last.history);
    if (pulse.history !== last.history) this.review.refresh();
    const ended = Object.entries(pulse.calls).filter(
      ([name, { id, running }]) =>
        !running && last.choices !== null && (last.calls[name]?.running || last.calls[name]?.id !== id),
    );
    for (const [name, { headline, error }] of ended)
      if (name !== file?.name && !name.startsWith("/") && headline)
        toast(`${name}: ${headline}\n${error ?? ""}`.trim());
    // The recent files follow a move.
    const hasNews = pulse.history !== last.history || pulse.choices !== last.choices;
    if (hasNews) await this.events.choicesChanged().catch(() => {});
    if (!file) return;
    if (hasNews) await this.refresh();
    else if (pulse.file !== last.file) await file.sync();
    if (file !== this.file) return;
    this.activity.show(file.name, pulse.calls[file.name]);
    if (ended.some(([name, { headline, fault }]) => name === file.name && (headline ?? fault))) this.callEnded(file);
    this.events.changed();
  });

  private async refresh(): Promise<void> {
    const { file } = this;
    if (file) await Promise.all([file.sync().then(file.survey), this.history.refresh()]);
  }

  /** Bring the result into view, but never from under an author who is typing elsewhere. */
  private callEnded({ view }: OpenFile): void {
    clearToast("error");
    const newest = this.history.log?.entries[0];
    const [first] = changePositions(view, newest?.id);
    if (first === undefined || newest?.outcome?.markers.some(({ status }) => status !== "done"))
      this.events.needsPanel();
    if (first !== undefined && !this.typedSinceAsking) {
      view.dispatch({ effects: EditorView.scrollIntoView(first, { y: "nearest", yMargin: 80 }) });
    }
  }

  async process(): Promise<void> {
    this.file?.view.focus();
    const file = await this.savedFile();
    await file.survey();
    const { markers } = file.view.state.field(lastSurvey);
    if (!markers.length) return toast("There is no marker to process. Insert one, and write what you want in it.");
    this.typedSinceAsking = false;
    await this.act("process", {});
  }

  private async instruct({ words, scope, suggest }: Instruction): Promise<void> {
    this.typedSinceAsking = false;
    const chosen = this.file!.view.state;
    // A stray key must not replace the words that the model is working on.
    this.file!.view.dispatch({ selection: { anchor: chosen.selection.main.to } });
    const { view, revision } = await this.savedFile();
    const { from, to } = chosen.selection.main.map(between(chosen.doc.toString(), view.state.doc.toString()));
    // At the cursor, the words are a marker by now, and the cursor is inside it.
    const selections = { selection: [from, to], cursor: [from, from + 1], page: null } satisfies Record<
      string,
      Body<"instruct">["selection"]
    >;
    await this.act("instruct", {
      revision,
      instruction: scope === "cursor" ? null : words,
      selection: selections[scope],
      suggest,
    });
  }

  private async cancel(): Promise<void> {
    const note = await call("cancel", { file: this.file!.name });
    await this.catchUp();
    this.file?.view.focus();
    toast(note);
  }

  /** Give up the open file's typing, once `next` is there to take its place. */
  private async leaveFor(next: string | Promise<string>): Promise<string> {
    const [file, name] = [this.file!, await next];
    this.left.set(name, file.view.state);
    this.file = null;
    fill(this.sheet);
    this.saveState.clear();
    this.events.changed();
    await file.discard();
    return name;
  }

  private restoreDraft(): Promise<void> {
    return this.open(
      this.savedFile().then(({ name }) => name),
      true,
    );
  }

  private close(): void {
    if (!this.file) return;
    this.left.delete(this.file.name);
    this.left.set(this.file.name, this.file.view.state);
    if (this.left.size > MOST_RESUMED) this.left.delete(this.left.keys().next().value!);
    this.file.close();
  }

  private updated({ view, state, startState, docChanged, transactions }: ViewUpdate): void {
    if (view !== this.file?.view) return;
    this.typedSinceAsking ||= docChanged && transactions.some((one) => one.annotation(Transaction.userEvent));
    const [survey, earlier] = [state.field(lastSurvey), startState.field(lastSurvey)];
    if (survey !== earlier) this.showSurvey(this.file);
    const instructions = (of: typeof survey) =>
      String(of.markers.map(({ marker }) => [marker.instruction, marker.state]));
    if (docChanged || (survey !== earlier && instructions(survey) !== instructions(earlier)))
      this.preview.refreshSoon();
  }

  private showSurvey(file: OpenFile): void {
    const { name, view } = file;
    const { markers, reviews } = view.state.field(lastSurvey);
    this.questions.show(
      name,
      markers.map(({ marker }) => marker),
    );
    this.reviewing.show(file);
    this.history.setProposals(reviews.filter(({ proposed }) => proposed).map(({ entry }) => entry));
    this.events.changed();
  }
}
