import { Change, MergeView, presentableDiff, unifiedMergeView } from "@codemirror/merge";
import { EditorState } from "@codemirror/state";
import { EditorView, lineNumbers } from "@codemirror/view";
import { button, dialog } from "../controls";
import { h } from "../dom";
import { basics } from "../editor/setup";
import type { Choice } from "../open-file";
import type { Clashed } from "../routes";

const diffConfig = { override: (a: string, b: string) => toWholeWords(a, b, presentableDiff(a, b, { timeout: 1000 })) };

/** "rec[ie→ei]pt" is harder to read than "[reciept→receipt]". */
function toWholeWords(a: string, b: string, changes: readonly Change[]): Change[] {
  const letter = /[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\d]/u;
  const grown: Change[] = [];
  for (let [index, { fromA, toA, fromB, toB }] of changes.entries()) {
    const [floor, ceiling] = [grown.at(-1)?.toA ?? 0, changes[index + 1]?.fromA ?? a.length];
    const [starts, ends] = [a.charAt(fromA) + b.charAt(fromB), a.charAt(toA - 1) + b.charAt(toB - 1)];
    for (; letter.test(starts) && fromA > floor && letter.test(a[fromA - 1]!); fromA--) fromB--;
    for (; letter.test(ends) && toA < ceiling && letter.test(a[toA]!); toA++) toB++;
    grown.push(new Change(fromA, toA, fromB, toB));
  }
  return grown;
}

function reading(label: string, doc: string) {
  return { doc, extensions: [basics(label), EditorState.readOnly.of(true)] };
}

/** The text `after`, with what it lacks of `before` struck out in it. */
export function diffView(label: string, before: string, after: string): EditorView {
  const { extensions } = reading(label, after);
  const merge = unifiedMergeView({ original: before, mergeControls: false, collapseUnchanged: {}, diffConfig });
  return new EditorView({ doc: after, extensions: [extensions, lineNumbers(), merge] });
}

export function showDiff(title: string, before: string, after: string): void {
  const view = diffView(title, before, after);
  dialog(title, [h("div", { class: "comparison" }, view.dom)], [], true).addEventListener("close", () =>
    view.destroy(),
  );
}

/** The option that was chosen for each clashing passage. */
export type Picks = Map<string, string>;

const AROUND = 70;

/** The words that lead up to a passage, and those that follow it. */
function surroundings(before: string, after: string): [string, string] {
  const [lead, rest] = [before.slice(-AROUND), after.slice(0, AROUND)];
  return [
    (lead === before ? lead : `…${lead.replace(/^\S*\s+/, "")}`).toWellFormed(),
    (rest === after ? rest.trimEnd() : `${rest.replace(/\s+\S*$/, "")}…`).toWellFormed(),
  ];
}

/** Let the author choose a side of each clashing passage. Nothing is chosen for them but their earlier `picks`. */
export function showClash(
  clash: Clashed,
  picks: Picks,
  resolve: (choice: Choice) => Promise<unknown>,
): HTMLDialogElement {
  const chosen = clash.pieces.map((piece) => (typeof piece === "string" ? piece : null));
  const mine = clash.pieces.map((piece) => (typeof piece === "string" ? piece : piece.ours));
  const whole = mine.join("");
  const views: MergeView[] = [];
  let end = 0;
  const passages = clash.pieces.map((piece, index) => {
    end += mine[index]!.length;
    if (typeof piece === "string") return null;
    const { ours, theirs, both } = piece;
    const [before, after] = [whole.slice(0, end - ours.length), whole.slice(end)];
    const [lead, rest] = surroundings(before, after);
    const side = (label: string, text: string) => reading(label, lead + text + rest);
    const view = new MergeView({ a: side("Your version", ours), b: side("On disk", theirs), diffConfig });
    const key = JSON.stringify([views.push(view), ours, theirs]);
    const option = (label: string, text: string) => {
      const checked = picks.get(key) === label;
      if (checked) chosen[index] = text;
      const onchange = () => {
        picks.set(key, label);
        chosen[index] = text;
        save.disabled = chosen.includes(null);
      };
      const radio = h("input", { type: "radio", name: `clash-${index}`, checked, onchange });
      return h("label", { class: "tick" }, radio, label);
    };
    return h(
      "div",
      { class: "stack", role: "group", "aria-label": `Passage ${views.length}` },
      h("div", { class: "comparison sides" }, h("header", {}, h("h3", {}, "Yours"), h("h3", {}, "On disk")), view.dom),
      h(
        "div",
        { class: "row" },
        option("Keep mine", ours),
        option("Keep the disk's", theirs),
        option("Keep both", both),
      ),
    );
  });
  const finish = () => {
    element.close();
    const withMine = clash.pieces.map((piece, index) =>
      typeof piece !== "string" && chosen[index] === piece.theirs ? piece.ours : chosen[index],
    );
    return resolve({ text: chosen.join(""), withMine: withMine.join("") });
  };
  const save = button("Save", finish, { kind: "primary", disabled: chosen.includes(null) });
  const help = h(
    "p",
    { class: "muted" },
    "Everything else from both sides is merged. Nothing is written until you save.",
  );
  const element = dialog("Choose what to keep", [help, ...passages], [save], true);
  element.addEventListener("close", () => {
    for (const view of views) view.destroy();
  });
  return element;
}
