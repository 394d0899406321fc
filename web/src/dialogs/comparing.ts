import { Change, MergeView, presentableDiff, unifiedMergeView } from "@codemirror/merge";
import { EditorState } from "@codemirror/state";
import { EditorView, lineNumbers } from "@codemirror/view";
import { button, dialog } from "../controls";
import { h } from "../dom";
import { basics } from "../editor/setup";
import type { Clash } from "../types";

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

export function showDiff(title: string, before: string, after: string): void {
  const { extensions } = reading(title, after);
  const merge = unifiedMergeView({ original: before, mergeControls: false, collapseUnchanged: {}, diffConfig });
  const view = new EditorView({ doc: after, extensions: [extensions, lineNumbers(), merge] });
  dialog(title, [h("div", { class: "comparison" }, view.dom)], [], true).addEventListener("close", () =>
    view.destroy(),
  );
}

/** Let the author choose a side of each clashing passage. Nothing is chosen for them. */
export function showClash(clash: Clash, resolve: (text: string) => Promise<void>): void {
  const chosen = clash.pieces.map((piece) => (typeof piece === "string" ? piece : null));
  const views: MergeView[] = [];
  const passages = clash.pieces.map((piece, index) => {
    if (typeof piece === "string") return null;
    const { ours, theirs } = piece;
    const side = (label: string, text: string) => reading(label, text.replace(/\n$/, ""));
    const view = new MergeView({ a: side("Your version", ours), b: side("On disk", theirs), diffConfig });
    views.push(view);
    const option = (label: string, text: string) => {
      const onchange = () => {
        chosen[index] = text;
        save.disabled = chosen.includes(null);
      };
      return h("label", { class: "tick" }, h("input", { type: "radio", name: `clash-${index}`, onchange }), label);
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
        option("Keep both", ours && theirs && !ours.endsWith("\n") ? `${ours}\n${theirs}` : ours + theirs),
      ),
    );
  });
  const finish = () => {
    element.close();
    return resolve(chosen.join(""));
  };
  const save = button("Save", finish, { kind: "primary", disabled: chosen.includes(null) });
  const help = h(
    "p",
    { class: "muted" },
    "Everything else from both sides is merged. Nothing is written until you save.",
  );
  const element = dialog("Choose what to keep", [help, ...passages], [save], true);
  element.addEventListener("close", () => views.forEach((view) => view.destroy()));
}
