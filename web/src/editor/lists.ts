import { deleteMarkupBackward, insertNewlineContinueMarkupCommand } from "@codemirror/lang-markdown";
import { syntaxTree } from "@codemirror/language";
import type { EditorState, StateCommand, Transaction } from "@codemirror/state";
import type { KeyBinding } from "@codemirror/view";

const continueMarkup = insertNewlineContinueMarkupCommand({ nonTightLists: false });

/** CodeMirror's Enter. Where that ends a list, a blank line follows, or the next words would join the last item. */
export const newLine: StateCommand = ({ state, dispatch }) =>
  continueMarkup({
    state,
    dispatch({ changes, newSelection, newDoc }: Transaction) {
      const line = newDoc.lineAt(newSelection.main.head);
      const isBlank = (text: string) => /^[\s>]*$/.test(text);
      const endsList = newDoc.lines === state.doc.lines && isBlank(line.text) && line.number > 1;
      const insert = endsList && !isBlank(newDoc.line(line.number - 1).text) ? `\n${line.text}` : "";
      const anchor = newSelection.main.head + insert.length;
      const blank = { changes: { from: line.to, insert }, selection: { anchor }, sequential: true };
      dispatch(state.update({ changes }, blank, { userEvent: "input", scrollIntoView: true }));
    },
  });

function itemAt(state: EditorState, position: number) {
  for (const cursor = syntaxTree(state).cursorAt(position, -1); ;) {
    if (cursor.name === "ListItem") return cursor.node;
    if (!cursor.parent()) return null;
  }
}

/** Moves the selected list items under the item above, or out of their parent. Outside a list, Tab moves the focus. */
function nesting(deeper: boolean): StateCommand {
  return ({ state, dispatch }) => {
    const { doc, selection } = state;
    const item = itemAt(state, doc.lineAt(selection.main.from).to);
    if (!item) return false;
    const columnOf = (node: typeof item) => node.getChild("ListMark")!.from - doc.lineAt(node.from).from;
    const other = deeper
      ? item.parent?.getChildren("ListItem").findLast(({ to }) => to <= item.from)
      : item.parent?.parent;
    if (other?.name !== "ListItem") return true;
    const [column, mark] = [columnOf(item), item.getChild("ListMark")!];
    const width = other.getChild("ListMark")!.to - other.getChild("ListMark")!.from + 1;
    const shift = columnOf(other) + (deeper ? width : 0) - column;
    const last = doc.lineAt(Math.max(item.to, selection.main.to - 1)).number;
    let list = item;
    while (list.parent?.parent) list = list.parent;
    const isTabbed = /^[ >]*\t/m.test(doc.sliceString(list.from, list.to));
    const changes = [];
    for (let number = doc.lineAt(item.from).number; number <= last; number++) {
      const { from, text } = doc.line(number);
      const end = Math.min(column, /^[ >]*/.exec(text)![0].length);
      const spaces = Math.min(-shift, end - text.slice(0, end).trimEnd().length);
      const tab = from + /^(?:[ >]*> ?)?/.exec(text)![0].length;
      if (!text.trim()) continue;
      if (isTabbed && deeper) changes.push({ from: tab, insert: "\t" });
      else if (doc.sliceString(tab, tab + 1) === "\t") changes.push({ from: tab, to: tab + 1 });
      else
        changes.push(
          deeper ? { from: from + end, insert: " ".repeat(shift) } : { from: from + end - spaces, to: from + end },
        );
    }
    // Only a list that starts at 1 can follow a line of text.
    if (deeper && item.parent?.name === "OrderedList" && !other.getChild("OrderedList")) {
      changes.push({ from: mark.from, to: mark.to - 1, insert: "1" });
    }
    dispatch(state.update({ changes, userEvent: "input.indent" }));
    return true;
  };
}

export const nestItem = nesting(true);
export const unnestItem = nesting(false);

export const listKeys: KeyBinding[] = [
  { key: "Enter", run: newLine },
  { key: "Backspace", run: deleteMarkupBackward },
  { key: "Tab", run: nestItem, shift: unnestItem },
];
