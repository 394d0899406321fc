import { call } from "../api";
import { button, confirm, dialog, toast } from "../controls";
import { h, plural } from "../dom";
import { figure, pause } from "./parts";
import type { Chosen, View } from "./types";

const MOST_NAMED = 6;
// Memory is locked during a batch. An edit that waits for it tries ten times a second, and gets in between two.
const BATCH = 50;
const BETWEEN_BATCHES_MS = 150;

export async function forget(view: View, chosen: Chosen[]): Promise<void> {
  const count = plural(chosen.length, "fact");
  if (await confirm(`Forget ${count}?`, consequences(chosen), `Forget ${count}`)) {
    await view.change(async () => toast(await forgetInBatches(chosen)));
  }
}

function consequences(chosen: Chosen[]): HTMLElement {
  const shared = chosen.filter(({ ref }) => ref.vault).length;
  const named = chosen.slice(0, MOST_NAMED).map(({ text }) => h("li", {}, h("bdi", {}, text)));
  return h(
    "div",
    { class: "memory stack" },
    h("ul", { class: "memory-doomed" }, ...named),
    chosen.length > MOST_NAMED && h("p", {}, `And ${figure(chosen.length - MOST_NAMED)} more.`),
    shared > 0 &&
      h("p", { class: "notice warn" }, `The vault's other projects lose ${plural(shared, "shared fact")} too.`),
    h("p", { class: "muted" }, "This cannot be undone. What is forgotten is not proposed again. Session records stay."),
  );
}

async function forgetInBatches(chosen: Chosen[]): Promise<string> {
  const bar = h("progress", { class: "memory-progress", max: chosen.length, value: 0, "aria-label": "Forgotten" });
  const stop = button("Stop", () => (progress?.close(), toast("Stopping…")));
  const progress: HTMLDialogElement | null = chosen.length > BATCH ? dialog("Forgetting…", [bar], [stop]) : null;
  const copies = new Set<string>();
  let [forgotten, changed] = [0, 0];
  try {
    for (let at = 0; at < chosen.length && (progress?.open ?? true); at += BATCH) {
      const batch = chosen.slice(at, at + BATCH);
      const refs = batch.map(({ ref }) => ref);
      const done = await call<{ forgotten: number; changed: number; copies: string[] }>("memory/forget", { refs });
      forgotten += done.forgotten;
      changed += done.changed;
      for (const { id } of batch) copies.delete(id);
      for (const id of done.copies) copies.add(id);
      bar.value = at + batch.length;
      if (progress) await pause(BETWEEN_BATCHES_MS);
    }
  } finally {
    progress?.close();
  }
  return [
    `Forgot ${plural(forgotten, "fact")}.`,
    changed && `Kept ${figure(changed)} that had changed meanwhile.`,
    copies.size && `Still recalled, and saying the same: memory ${[...copies].join(", ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}
