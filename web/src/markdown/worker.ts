// Parses Markdown away from the thread that takes the typing. Its HTML is not yet sanitised.
import MarkdownIt, { type Token } from "markdown-it";
import footnotes from "markdown-it-footnote";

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
  heading: string | null;
}

const MOST_TOKENS = 400;
const FRONT_MATTER = /^(?:---[ \t]*\n(?!\s*\n)(?:.*\n)*?(?:---|\.\.\.)|\+\+\+[ \t]*\n(?:.*\n)*?\+\+\+)[ \t]*$/my;
const parser = MarkdownIt({ linkify: true });
parser.linkify.set({ fuzzyLink: false });
footnotes(parser);
parser.disable("footnote_inline");
// Without links, since the sanitiser leaves no id for one to lead to.
parser.renderer.rules.footnote_ref = (tokens, index) => `<sup>${Number(tokens[index]!.meta!.id) + 1}</sup>`;
parser.renderer.rules.footnote_anchor = () => "";

/** A marker's words must not shape the document, so each of their punctuation marks becomes an entity. */
function withMarkersShown({ text, markers }: Request): string {
  let [result, position] = ["", 0];
  for (const { from, to, instruction, state } of markers) {
    const words = instruction.replace(/\s+/g, " ").replace(/[!-/:-@[-`{-~]/g, (mark) => `&#${mark.charCodeAt(0)};`);
    result += `${text.slice(position, from)}<mark type="${state}">${words || "…"}</mark>`;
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
  tokens[index - 2]!.attrSet("type", "none");
}

function containersOpened({ type, content }: Token): number {
  const tags = type === "html_block" ? [...content.matchAll(/<(\/?)(?:details|div|table)\b/gi)] : [];
  return tags.reduce((sum, tag) => sum + (tag[1] ? -1 : 1), 0);
}

function chunksOf(request: Request): Chunk[] {
  parser.set({ html: request.html });
  const tokens = parser.parse(withFrontMatterAsCode(withMarkersShown(request)), {});
  tokens.forEach(adapt);
  const starts: number[] = [];
  let open = 0;
  for (const [index, token] of tokens.entries()) {
    const due = token.type === "heading_open" || index - (starts.at(-1) ?? -Infinity) > MOST_TOKENS;
    if (due && token.level === 0 && token.map && open === 0) starts.push(index);
    open = Math.max(0, open + containersOpened(token));
  }
  return starts.map((start, index) => ({
    line: tokens[start]!.map![0],
    html: parser.renderer.render(tokens.slice(start, starts[index + 1]), parser.options, {}),
    heading: tokens[start]!.type === "heading_open" ? tokens[start + 1]!.content : null,
  }));
}

onmessage = ({ data, ports }: MessageEvent<Request>) => ports[0]!.postMessage(chunksOf(data));
