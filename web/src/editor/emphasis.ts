import { ensureSyntaxTree, syntaxTree } from "@codemirror/language";
import type { ChangeSpec, EditorState, StateCommand, TransactionSpec } from "@codemirror/state";
import type { Range } from "../routes";

const PARSE_MS = 100;
const TEXT_BLOCK = /^(Paragraph|Task|TableCell|(ATX|Setext)Heading\d)$/;
const INLINE = /^(Emphasis|StrongEmphasis|Strikethrough|InlineCode|Link|Image|Autolink|URL)$/;

export const toggleBold = toggling("StrongEmphasis", "**");
export const toggleItalic = toggling("Emphasis", "_");

/** Markdown takes no space after an opening mark, so one that is typed into an empty pair goes before it. */
export const spaceOutside: StateCommand = ({ state, dispatch }) => {
  const { empty, head } = state.selection.main;
  const size = emptyPair(state, head).length;
  if (!empty || !size) return false;
  dispatch(state.update({ changes: { from: head - size, insert: " " }, userEvent: "input.type" }));
  return true;
};

function toggling(name: string, mark: string): StateCommand {
  return ({ state, dispatch }) => {
    const { empty, head } = state.selection.main;
    const spec = empty ? atCursor(state, head, name, mark) : overSelection(state, name, mark);
    dispatch(state.update(spec, { userEvent: "input", scrollIntoView: true }));
    return true;
  };
}

/** Starts or ends the marked words as the author types. */
function atCursor(state: EditorState, at: number, name: string, mark: string): TransactionSpec {
  const line = state.doc.lineAt(at);
  const before = state.sliceDoc(line.from, at);
  const closers = /^[*_]*/.exec(state.sliceDoc(at, line.to))![0];
  const marks = [...(closers.match(/\*\*|[*_]/g) ?? [])];
  const own = marks.findIndex((one) => one.length === mark.length);
  const opening = (some: string[]) => some.toReversed().join("");
  // Marks with nothing between them are written anew.
  const pair = emptyPair(state, at);
  if (pair && own >= 0) {
    const rest = marks.toSpliced(own, 1);
    const changes = { from: at - pair.length, to: at + pair.length, insert: opening(rest) + rest.join("") };
    return { changes, selection: { anchor: at - mark.length } };
  }
  const around = nodesIn(state, { from: at, to: at }).find((node) => node.name === name);
  const isOpen = around ? around.to <= at + closers.length : before.split(marks[own] ?? mark).length % 2 === 0;
  if (own >= 0 && isOpen) {
    // The marks end before any space. Those but this one begin again.
    const [from, rest] = [line.from + before.trimEnd().length, marks.toSpliced(own, 1)];
    const isInnermost = own === 0 && from === at;
    if (isInnermost) return { selection: { anchor: at + mark.length } };
    const ended = closers + state.sliceDoc(from, at) + opening(rest);
    const changes = { from, to: at + closers.length, insert: ended + rest.join("") };
    return { changes, selection: { anchor: from + ended.length } };
  }
  if (around) return { changes: unwrapped(around, mark) };
  return { changes: wrapped(state, { from: at, to: at }, mark), selection: { anchor: at + mark.length } };
}

/** Each block's words are marked by themselves. If all of them are marked already, the mark comes off. */
function overSelection(state: EditorState, name: string, mark: string): TransactionSpec {
  const { main } = state.selection;
  const pieces = nodesIn(state, main)
    .filter((node) => TEXT_BLOCK.test(node.name))
    .map((block) => {
      const text = state.sliceDoc(block.from, block.to);
      const [lead, tail] = [/^(#+|\[.\])\s|/.exec(text)![0], /\s#+$|\n[\s>]*[=-]+$|$/.exec(text)![0]];
      const from = Math.max(main.from, block.from + lead.length);
      return trimmed(state, from, Math.min(main.to, block.to - tail.length));
    })
    .filter(({ from, to }) => from < to);
  const holderOf = (piece: Range) => nodesIn(state, piece).find((node) => node.name === name && holds(node, piece));
  const comesOff = pieces.every(holderOf);
  const changes = state.changes(
    pieces.map((piece): ChangeSpec => {
      const [holder, nodes] = [holderOf(piece), nodesIn(state, piece).filter((node) => INLINE.test(node.name))];
      if (holder && !comesOff) return [];
      // Marks may neither cross each other nor stand in code.
      const whole = nodes.filter(
        (node) => !holds(node, piece) || /Code|URL|Auto/.test(node.name) || (holder && node.from > holder.from),
      );
      const from = Math.min(piece.from, ...whole.map((node) => node.from));
      const to = Math.max(piece.to, ...whole.map((node) => node.to));
      if (!holder) {
        const inner = nodes.filter((node) => node.name === name).map((node) => unwrapped(node, mark));
        return [wrapped(state, { from, to }, mark), inner];
      }
      const rest = [trimmed(state, holder.from + mark.length, from), trimmed(state, to, holder.to - mark.length)];
      const worded = rest.filter((part) => /[\p{L}\p{N}]/u.test(state.sliceDoc(part.from, part.to)));
      return [unwrapped(holder, mark), worded.map((part) => wrapped(state, part, mark))];
    }),
  );
  const [first, last] = [pieces[0] ?? main, pieces.at(-1) ?? main];
  return { changes, selection: { anchor: changes.mapPos(first.from, 1), head: changes.mapPos(last.to, -1) } };
}

function wrapped(state: EditorState, { from, to }: Range, mark: string): ChangeSpec {
  // An underscore inside a word is no mark.
  const inWord = /[\p{L}\p{N}]/u.test(state.sliceDoc(Math.max(0, from - 1), from) + state.sliceDoc(to, to + 1));
  return [from, to].map((at) => ({ from: at, insert: mark === "_" && inWord ? "*" : mark }));
}

function unwrapped({ from, to }: Range, mark: string): ChangeSpec {
  return [from, to - mark.length].map((at) => ({ from: at, to: at + mark.length }));
}

/** The closing marks after a position, if the opening ones stand right before it. */
function emptyPair(state: EditorState, at: number): string {
  const closers = /^[*_]*/.exec(state.sliceDoc(at, at + 3))![0];
  const isPair = state.sliceDoc(Math.max(0, at - closers.length), at) === [...closers].reverse().join("");
  // Between the two asterisks of a bold mark, there is no pair.
  const isInMark = nodesIn(state, { from: at, to: at }).some(({ name }) => name === "EmphasisMark");
  return isPair && !isInMark ? closers : "";
}

function trimmed(state: EditorState, from: number, to: number): Range {
  const text = state.sliceDoc(from, Math.max(from, to));
  const end = from + text.trimEnd().length;
  return { from: end - text.trim().length, to: end };
}

function holds(outer: Range, inner: Range): boolean {
  return outer.from <= inner.from && inner.to <= outer.to;
}

/** The syntax nodes that overlap a range, the outer ones first. One that only meets it does not. */
function nodesIn(state: EditorState, range: Range): (Range & { name: string })[] {
  const nodes: (Range & { name: string })[] = [];
  (ensureSyntaxTree(state, state.doc.lineAt(range.to).to, PARSE_MS) ?? syntaxTree(state)).iterate({
    from: range.from,
    to: range.to,
    enter({ name, from, to }) {
      if (from < range.to && range.from < to) nodes.push({ name, from, to });
    },
  });
  return nodes;
}
