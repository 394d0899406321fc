import { diff } from "@codemirror/merge";
import { ChangeSet } from "@codemirror/state";

/** The changes that turn `old` into `text`. */
export function between(old: string, text: string): ChangeSet {
  const changes = diff(old, text, { timeout: 1000 });
  return ChangeSet.of(
    changes.map(({ fromA, toA, fromB, toB }) => ({ from: fromA, to: toA, insert: text.slice(fromB, toB) })),
    old.length,
  );
}
