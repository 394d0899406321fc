/** Forgetting facts, taking that back, and erasing their words from the transcripts. */

import { call } from "../api";
import { button, confirm, toast } from "../controls";
import { type Child, h, plural } from "../dom";
import { figure, said } from "./parts";
import type { ChosenFact, ForgottenRow } from "../routes";
import type { View } from "./view";

export async function forget(view: View, chosen: ChosenFact[]): Promise<void> {
  const count = plural(chosen.length, "fact");
  const shared = chosen.filter((fact) => fact.vault).length;
  const question = h(
    "div",
    { class: "memory stack" },
    fullList(chosen.map(({ id, text }) => h("div", {}, ...noted(text, `Memory ${id}`)))),
    shared > 0 &&
      h("p", { class: "notice warn" }, `The vault's other projects lose ${plural(shared, "shared fact")} too.`),
    h("p", { class: "muted" }, "You can undo this until docedit is stopped. What is forgotten is not proposed again."),
  );
  if (!(await confirm(`Forget ${count}?`, question, `Forget ${count}`))) return;
  await view.change(async () => {
    const done = await call("memory/forget", { refs: chosen.map(({ ref }) => ref) });
    const news = [
      done.problem ? `Forgot ${figure(done.forgotten)} of ${count}.` : `Forgot ${plural(done.forgotten, "fact")}.`,
      done.changed && `Kept ${figure(done.changed)} that had changed meanwhile.`,
      done.copies.length && `Still recalled, and saying the same: memory ${done.copies.join(", ")}.`,
      done.problem,
    ];
    toast(news.filter(Boolean).join(" "), done.problem ? "error" : "news");
  });
}

/** One earlier forgetting, with what can still be done about it. */
export function forgottenRow(view: View, forgotten: ForgottenRow): Child[] {
  const { number, count, first, elsewhere } = forgotten;
  const undo = () =>
    view.change(async () => toast(`Brought back ${plural(await call("memory/unforget", { number }), "fact")}.`));
  const places = h("ul", {}, ...elsewhere.map((place) => h("li", {}, said(place))));
  return [
    h(
      "div",
      { class: "grow" },
      h("p", {}, "Forgotten: ", h("bdi", {}, first), count > 1 && ` (and ${figure(count - 1)} more)`),
      elsewhere.length > 0 && h("details", { class: "muted" }, h("summary", {}, "Where the words may remain"), places),
    ),
    forgotten.in_transcripts && button("Erase from transcripts", () => erase(view), { kind: "quiet", small: true }),
    button("Undo", undo, { small: true, title: `Bring back ${plural(count, "fact")}` }),
  ];
}

async function erase(view: View): Promise<void> {
  const passages = await call("memory/passages", {});
  if (!passages.length) return toast("No transcript states a forgotten fact.");
  // What only seems to say the same is erased only if the author ticks it.
  const boxes = passages.map(([, , isLiteral]) => h("input", { type: "checkbox", checked: isLiteral }));
  const rows = passages.map(([session, text, isLiteral], at) =>
    h("label", {}, boxes[at], " ", ...noted(text, isLiteral ? session : `${session}, similar`)),
  );
  const question = h(
    "div",
    { class: "memory stack" },
    fullList(rows),
    h("p", { class: "muted" }, "These are already kept out of search and recall. Erasing them cannot be undone."),
  );
  if (!(await confirm("Erase the ticked sentences from the transcripts?", question, "Erase ticked"))) return;
  const ticked = passages.filter((_, at) => boxes[at]?.checked);
  await view.change(async () =>
    toast(`Erased ${plural(await call("memory/erase", { passages: ticked }), "sentence")}.`),
  );
}

function noted(text: string, note: string): Child[] {
  return [h("bdi", {}, text), " ", h("span", { class: "muted" }, `(${note})`)];
}

function fullList(rows: HTMLElement[]): HTMLElement {
  const list = h("ol", { class: "memory-removals", tabindex: 0, "aria-label": "What will go" });
  for (const row of rows) list.append(h("li", {}, row));
  return list;
}
