import { getSearchQuery, search, searchPanelOpen } from "@codemirror/search";
import { type EditorState, type Extension, Prec, StateField } from "@codemirror/state";
import { type EditorView, type Panel, showPanel } from "@codemirror/view";
import { h, plural } from "../dom";

const MOST_COUNTED = 10_000;

/** How many matches there are, and which is selected. */
export function tally(state: EditorState): string {
  const query = getSearchQuery(state);
  if (!query.search) return "";
  if (!query.valid) return "Not a valid regular expression";
  const { from, to } = state.selection.main;
  let [count, selected] = [0, 0];
  const cursor = query.getCursor(state);
  for (let found = cursor.next(); !found.done; found = cursor.next()) {
    if (++count > MOST_COUNTED) return `Over ${plural(MOST_COUNTED, "match", "matches")}`;
    if (found.value.from === from && found.value.to === to) selected = count;
  }
  return count ? `${selected ? `${selected} of ` : ""}${plural(count, "match", "matches")}` : "Not found";
}

function tallyPanel(view: EditorView): Panel {
  const dom = h("p", { class: "tally", role: "status" }, tally(view.state));
  return {
    dom,
    top: true,
    update({ state, startState, docChanged, selectionSet, transactions }) {
      const replacing = transactions.find((one) => one.isUserEvent("input.replace.all"));
      if (replacing) {
        let count = 0;
        replacing.changes.iterChangedRanges(() => count++, true);
        dom.textContent = `Replaced ${plural(count, "match", "matches")}`;
      } else if (docChanged || selectionSet || !getSearchQuery(state).eq(getSearchQuery(startState))) {
        dom.textContent = tally(state);
      }
    },
  };
}

const isOpen = StateField.define({
  create: () => false,
  update: (_, { state }) => searchPanelOpen(state),
  provide: (field) => Prec.lowest(showPanel.from(field, (open) => (open ? tallyPanel : null))),
});

export const finding: Extension = [search({ top: true }), isOpen];
