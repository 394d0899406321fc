/** How the Memory view and its panes fit together. */

import type { MemoryOn } from "../routes";

export type Tab = "Overview" | "Facts" | "Sessions" | "Proposals" | "Patterns" | "Conflicts";

/** What a pane may ask of the view around it. */
export interface View {
  status: MemoryOn;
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
