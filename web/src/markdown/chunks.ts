// Turns Markdown into HTML, which is not yet sanitised.
import MarkdownIt, { type Token } from "markdown-it";
import footnotes from "markdown-it-footnote";
import { dialects } from "./dialects";

export interface Request {
  text: string;
  /** Whether HTML in the text is markup. */
  html: boolean;
  markers: { from: number; to: number; instruction: string; state: string }[];
}

/** A run of top-level blocks. `line` counts from 0. */
export interface Chunk {
  line: number;
  html: string;
}

const MOST_TOKENS = 400;
const FRONT_MATTER = /^(?:---[ \t]*\n(?!\s*\n)(?:.*\n)*?(?:---|\.\.\.)|\+\+\+[ \t]*\n(?:.*\n)*?\+\+\+)[ \t]*$/my;
const parser = MarkdownIt({ linkify: true });
parser.linkify.set({ fuzzyLink: false });
footnotes(parser);
dialects(parser);
parser.disable("footnote_inline");
// The sanitiser leaves no id, so the preview finds a note and its reference by their numbers.
const noteLink = (token: Token, type: string, words?: string) => {
  const number = Number(token.meta!.id) + 1;
  return `<a type="${type}" title="Note ${number}">${words ?? number}</a>`;
};
parser.renderer.rules.footnote_ref = (tokens, index) => `<sup>${noteLink(tokens[index]!, "note")}</sup>`;
parser.renderer.rules.footnote_anchor = (tokens, index) => ` ${noteLink(tokens[index]!, "back", "↑")}`;

/** A marker's words must not shape the document, so each of their punctuation marks becomes an entity. */
function withMarkersShown({ text, markers }: Request): string {
  let [result, position] = ["", 0];
  for (const { from, to, instruction, state } of markers) {
    const words = instruction.replace(/\s+/g, " ").replace(/[!-/:-@[-`{-~]/g, (mark) => `&#${mark.charCodeAt(0)};`);
    // Its lines stay, each with a space of no width, so that later lines keep their numbers.
    const lines = "\n&#8203;".repeat(text.slice(from, to).split("\n").length - 1);
    result += `${text.slice(position, from)}<mark type="${state}">${words || "…"}${lines}</mark>`;
    position = to;
  }
  return result + text.slice(position);
}

function withFrontMatterAsCode(text: string): string {
  FRONT_MATTER.lastIndex = 0;
  return text.replace(FRONT_MATTER, (matter) => matter.replace(/^.*/, "~~~~~~").replace(/.*$/, "~~~~~~"));
}

/** Alignment and tick boxes, in forms that need no style or input element. */
function adapt(token: Token, index: number, tokens: Token[]): void {
  const alignment = token.attrGet("style");
  if (alignment) token.attrs = [["align", String(alignment).replace("text-align:", "")]];
  const first = tokens[index - 2]?.type === "list_item_open" ? token.children?.[0] : undefined;
  if (first?.type !== "text" || !/^\[[ x]\] /i.test(first.content)) return;
  first.content = (first.content[1] === " " ? "☐" : "☑") + first.content.slice(3);
  if (!tokens[index - 2]!.info) tokens[index - 2]!.attrSet("type", "none");
}

function containersOpened({ type, content }: Token): number {
  const tags = type === "html_block" ? [...content.matchAll(/<(\/?)(?:details|div|table)\b/gi)] : [];
  return tags.reduce((sum, tag) => sum + (tag[1] ? -1 : 1), 0);
}

export function chunksOf(request: Request): Chunk[] {
  parser.set({ html: request.html });
  const tokens = parser.parse(withFrontMatterAsCode(withMarkersShown(request)), {});
  tokens.forEach(adapt);
  const starts: number[] = [];
  let open = 0;
  for (const [index, token] of tokens.entries()) {
    const due = token.type === "heading_open" || index - (starts.at(-1) ?? -Infinity) > MOST_TOKENS;
    // A run of tabs is drawn together.
    const followsBox = token.type === "box_open" && tokens[index - 1]?.type === "box_close";
    if (due && !followsBox && token.level === 0 && token.map && open === 0) starts.push(index);
    open = Math.max(0, open + containersOpened(token));
  }
  return starts.map((start, index) => ({
    line: tokens[start]!.map![0],
    html: parser.renderer.render(tokens.slice(start, starts[index + 1]), parser.options, {}),
  }));
}
