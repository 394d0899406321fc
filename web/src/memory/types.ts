/** What the server's memory routes return. */

export interface Status {
  enabled: boolean;
  exists: boolean;
  /** Where memory was switched off. A memory that is off has none of the fields below. */
  origin?: string;
  name: string;
  vault: string | null;
  vault_items: number;
  items: number;
  retired: number;
  sessions: number;
  last_session: string | null;
  inbox: number;
  unsorted: number;
  proposals: number;
  patterns: number;
  conflicts: number;
  upkeep_due: string[];
  categories: [string, number][];
  tokens: Record<Tier, number>;
  warnings: string[];
  known_categories: string[];
  signals: string[];
  /** What can still be brought back, the latest first. */
  forgotten: Forgotten[];
}

export interface Forgotten {
  number: number;
  count: number;
  first: string;
  in_transcripts: boolean;
  elsewhere: string[];
}

export type Tier = "small" | "medium" | "large";

export interface Place {
  page: number;
  pages: number;
}

export interface Paged<Row> extends Place {
  rows: Row[];
  total: number;
}

export interface Claim {
  text: string;
  category: string;
  signal: string | null;
  tags: string[];
  source: string;
  confidence: number;
  valid_from: string | null;
  valid_until: string | null;
  session: string | null;
  quote: string | null;
}

/** Enough to name a fact to the author, and to the server as it was shown. */
export interface Chosen {
  id: string;
  text: string;
  vault: string;
  ref: [vault: string, file: string, version: string];
}

export interface Fact extends Claim, Chosen {
  status: string;
  superseded_by: string | null;
  topics: string[];
  day: string;
  /** The day on which its text was last edited or said again, if that is a later one. */
  restated: string;
  uses: number;
}

export interface Saved {
  id: string;
  category: string;
  is_new: boolean;
  contradicts: string[];
  repeats: string[];
}

export type Tab = "Overview" | "Facts" | "Sessions" | "Proposals" | "Patterns" | "Conflicts";

/** What a pane may ask of the view around it. */
export interface View {
  status: Status;
  query: string;
  /** The category that Facts is narrowed to, if any. */
  category: string;
  go(tab: Tab): Promise<void>;
  /** Show all the facts in force of one category, whatever was searched for before. */
  showCategory(category: string): Promise<void>;
  /** Run a change, then show how memory stands, whether or not it succeeded. */
  change(action: () => Promise<unknown>): Promise<void>;
}

export interface Pane {
  element: HTMLElement;
  load(): Promise<void>;
  clearFilters?(): void;
}
