import { attempt, dialog } from "./controls";
import { h } from "./dom";

export interface Shortcut {
  /** Such as "Mod-Shift-k", where Mod is ⌘ on a Mac and Ctrl elsewhere. */
  keys: string;
  label: string;
  /** Absent where CodeMirror has the key. */
  run?: () => unknown;
}

const MAC = /Mac|iP(hone|ad)/.test(navigator.platform);
const NAMES: Record<string, string> = MAC ? { Mod: "⌘", Alt: "⌥", Shift: "⇧" } : { Mod: "Ctrl" };

export function spelled(keys: string): string {
  const parts = keys.split("-").map((part) => NAMES[part] ?? (part.length === 1 ? part.toUpperCase() : part));
  return parts.join(MAC ? "" : "+");
}

function pressed(event: KeyboardEvent): string | null {
  if ((MAC ? event.ctrlKey : event.metaKey) || event.isComposing) return null;
  // A layout in another script has the letter's key all the same. Ctrl with Alt is AltGr, which types.
  const byPlace = /[^ -~]/.test(event.key) && (MAC || !event.altKey) && /^Key(.)$/.exec(event.code)?.[1];
  const key = byPlace || event.key;
  const held = [(event.metaKey || event.ctrlKey) && "Mod", event.altKey && "Alt", event.shiftKey && "Shift"];
  return [...held.filter(Boolean), key?.length === 1 ? key.toLowerCase() : key].join("-");
}

/** The shortcuts work wherever the focus is, while `active` and no dialog is open. */
export function listenFor(shortcuts: Shortcut[], active: () => boolean): void {
  const handle = (event: KeyboardEvent) => {
    const keys = pressed(event);
    const run = shortcuts.find((shortcut) => shortcut.keys === keys)?.run;
    // In an answer field, Enter belongs to the answers.
    if (event.key === "Enter" && event.target instanceof HTMLTextAreaElement) return;
    if (!run || !active() || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) void attempt(run);
  };
  addEventListener("keydown", handle, { capture: true });
}

export function showShortcuts(shortcuts: Shortcut[]): void {
  const rows = shortcuts.flatMap(({ keys, label }) => [h("dt", {}, label), h("dd", {}, h("kbd", {}, spelled(keys)))]);
  dialog("Keyboard shortcuts", [h("dl", { class: "shortcuts", tabindex: 0 }, ...rows)]);
}
