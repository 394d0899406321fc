// What the server's routes return. Positions count UTF-16 units.

/** Save the typing, call a route that works on the open file, and show what came of it. */
export type Act = (route: string, body?: object) => Promise<void>;

export type Edit = [from: number, to: number, text: string];

export interface Layout {
  theme: "system" | "light" | "dark";
  preview: boolean;
  panel: boolean;
}

export interface Choices {
  project: string;
  named_file: string | null;
  recent: string[];
  model: string;
  models: string[];
  think: string | null;
  default_think: string | null;
  context: string[];
  standing_context: string[];
  layout: Layout;
}

export interface Opened {
  file: string;
  text: string;
  revision: string;
  /** Typing that an earlier tab could not save. */
  edits: Edit[];
  new: boolean;
  live_in_code: boolean;
}

export interface Clash {
  state: "clash";
  pieces: (string | { ours: string; theirs: string })[];
  text: string;
  revision: string;
  drafted: boolean;
}

export interface Refusal {
  state: "refused";
  message: string;
  missing: boolean;
  /** Another tab has taken over the draft. */
  taken?: true;
  drafted: boolean;
}

export interface Saved {
  state: "saved";
  revision: string;
  edits: Edit[];
  read_only: boolean;
}

export interface Marker {
  from: number;
  to: number;
  state: "ready" | "waiting" | "empty" | "locked" | "unclosed";
  instruction: string;
  questions: string[];
}

/** Each edit holds the other side: the old words of a written change, or the new words of a proposed one. */
export interface Change {
  numbers: number[];
  edits: Edit[];
  accepted: boolean;
}

export interface Review {
  entry: number;
  proposed: boolean;
  changes: Change[];
}

export interface Survey {
  markers: Marker[];
  reviews: Review[];
}

export interface MarkerOutcome {
  number: number;
  line: number | null;
  instruction: string;
  status: string;
  questions: string[];
  message: string;
}

export interface Outcome {
  status: string;
  headline: string;
  error: string | null;
  summary: string[];
  changes: { number: number; line: number; match: string; matched: string }[];
  /** How many places each replace_all changed and skipped. */
  details: string[];
  markers: MarkerOutcome[];
  problems: string[];
  notes: string[];
  sent: string[];
  memories: string[];
  cost: string | null;
}

export interface Entry {
  id: number;
  time: string;
  kind: "process" | "prompt" | "apply" | "clean" | "answer" | "append" | "undo" | "redo";
  state: "applied" | "undone" | "partly undone" | "not written" | "failed" | "cancelled" | "proposed" | "rejected";
  gist: string;
  outcome: Outcome | null;
  answers: [question: string, answer: string][];
  /** The markers whose answers have been appended to the document. */
  appended: number[];
  has_reply: boolean;
  lines: { added: number; removed: number } | null;
  remedy: "force" | "partial" | "plain" | null;
}

export interface Log {
  entries: Entry[];
  more: boolean;
  undo: boolean;
  redo: boolean;
}

export interface EntryDetail {
  before: string;
  after: string;
  replies: string[];
}

export interface Progress {
  activity: string;
  done: number;
  total: number | null;
  unit: "characters" | "bytes" | "steps";
}

export interface Call {
  id: string;
  running: boolean;
  seconds: number;
  progress: Progress[];
  notices: string[];
  headline: string | null;
  fault: string | null;
  unlogged: Outcome | null;
}

/** A stamp changes whenever what it is named after does. */
export interface Pulse {
  calls: Record<string, Call>;
  choices: string | null;
  file?: string | null;
  history?: string | null;
  /** How many drafts of the file no open tab holds. */
  drafts?: number;
}
