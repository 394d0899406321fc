// What the site generators add to Markdown. The sanitiser leaves no class, so elements say what they are by `type`.
import type { MarkdownIt, StateBlock, StateCore, StateInline } from "markdown-it";

/** Blocks inside a block: a callout of some `kind`, a tab, or a plain group. */
interface Box {
  kind: string;
  title: string;
  fold?: "open" | "closed";
}

const TONES: Record<string, RegExp> = {
  good: /^(tip|hint|success|check|done)$/,
  warn: /^(warning|caution|attention|important|question|help|faq)$/,
  bad: /^(danger|error|failure|fail|bug|missing)$/,
  info: /^(note|info|abstract|summary|tldr|todo|example|quote|cite|seealso|admonition|aside|details|dropdown)$/,
};
const TAB = /^(tab|tab-?item)$/;
const INTERRUPTS = { alt: ["paragraph", "reference", "blockquote", "list"] };

export function dialects(parser: MarkdownIt): void {
  parser.block.ruler.before("fence", "indented_box", indentedBox, INTERRUPTS);
  parser.block.ruler.before("fence", "fenced_box", fencedBox, INTERRUPTS);
  parser.block.ruler.before("fence", "component", component, INTERRUPTS);
  parser.block.ruler.before("fence", "math_block", mathBlock, INTERRUPTS);
  parser.core.ruler.after("block", "dialects", adaptBlocks);
  parser.inline.ruler.before("link", "dialects", inlineSpan);
  const { rules } = parser.renderer;
  const escaped = parser.utils.escapeHtml;
  rules.box_open = (tokens, index) => {
    const { kind, title, fold } = tokens[index]!.meta as unknown as Box;
    const tone = toneOf(kind);
    const words = parser.renderInline(title || (tone ? kind.charAt(0).toUpperCase() + kind.slice(1) : ""));
    if (fold)
      return `<details type="callout ${tone ?? "info"}"${fold === "open" ? " open" : ""}><summary>${words}</summary>`;
    const type = TAB.test(kind) ? "tab" : tone ? `callout ${tone}` : "group";
    return `<div type="${type}">${words && `<p type="title">${words}</p>`}`;
  };
  rules.box_close = (tokens, index) => ((tokens[index]!.meta as unknown as Box).fold ? "</details>" : "</div>");
  rules.math = (tokens, index) => {
    const { block, content } = tokens[index]!;
    return block ? `<div type="math">${escaped(content)}</div>` : `<span type="math">${escaped(content)}</span>`;
  };
  // A component never runs. One that wraps nothing would vanish, so its name is shown.
  rules.html_block = rules.html_inline = (tokens, index) =>
    tokens[index]!.content.replace(/<([A-Z][a-z][\w.]*)\b[^<>]*\/>/g, '<span type="component">$1</span>');
}

function toneOf(kind: string): string | undefined {
  return Object.keys(TONES).find((tone) => TONES[tone]!.test(kind));
}

function lineAt(state: StateBlock, line: number): string {
  return state.src.slice(state.bMarks[line]! + state.tShift[line]!, state.eMarks[line]).trimEnd();
}

function attribute(attributes: string, name: string): string | undefined {
  return new RegExp(`\\b(?:${name})=(["'])(.*?)\\1`).exec(attributes)?.[2];
}

/** Parse the lines after `start` and before `end` as the box's content, and go on at `next`. */
function pushBox(state: StateBlock, box: Box, start: number, end: number, next: number): true {
  const { blkIndent, lineMax } = state;
  let least = Infinity;
  for (let line = start + 1; line < end; line++) if (!state.isEmpty(line)) least = Math.min(least, state.sCount[line]!);
  Object.assign(state.push("box_open", "div", 1), { meta: box, map: [start, next] });
  Object.assign(state, { blkIndent: least === Infinity ? blkIndent : least, lineMax: end });
  state.md.block.tokenize(state, start + 1, end);
  Object.assign(state, { blkIndent, lineMax, line: next });
  Object.assign(state.push("box_close", "div", -1), { meta: box });
  return true;
}

/** The line that closes the box of line `start`, past nested boxes and code. */
function closingLine(state: StateBlock, start: number, end: number, opens: RegExp, closes: RegExp): number | null {
  let [depth, fence] = [1, ""];
  for (let line = start + 1; line < end; line++) {
    const text = lineAt(state, line);
    if (fence) fence = text.startsWith(fence) && /^[`~]+$/.test(text) ? "" : fence;
    else if (closes.test(text)) depth--;
    else if (opens.test(text)) depth++;
    else fence = /^(?:`{3,}(?!.*`)|~{3,})/.exec(text)?.[0] ?? "";
    if (!depth) return line;
  }
  return null;
}

/** MkDocs: `!!! note "Title"`, `??? tip` and `=== "Tab"`, over indented lines. */
function indentedBox(state: StateBlock, start: number, end: number, silent: boolean): boolean {
  const found = /^(?:(!!!|\?\?\?\+?) *([\w-]+)[\w -]*|===[!+]* +(?="))(?:"(.*)")?$/.exec(lineAt(state, start));
  if (!found || silent) return Boolean(found);
  const [, mark = "", kind = "tab", title = ""] = found;
  let next = start + 1;
  while (next < end && (state.isEmpty(next) || state.sCount[next]! >= state.sCount[start]! + 4)) next++;
  const fold = mark.startsWith("?") ? (mark.endsWith("+") ? "open" : "closed") : undefined;
  const known = !mark || toneOf(kind.toLowerCase());
  return pushBox(
    state,
    { kind: known ? kind.toLowerCase() : "note", title: title || (known ? "" : kind), fold },
    start,
    next,
    next,
  );
}

/** `:::note[Title]`, `::: {.callout-tip}`, `/// tab | Title`, and MyST's `{note}` after colons or backticks. */
function fencedBox(state: StateBlock, start: number, end: number, silent: boolean): boolean {
  const found = /^(:{3,}|\/{3,}|`{3,}(?=\{)) *(\{?)[.#]?(?:callout-)?([\w-]+)(.*)$/.exec(lineAt(state, start));
  if (!found) return false;
  const [fence, brace, kind, rest] = [found[1]!, found[2]!, found[3]!.toLowerCase(), found[4]!];
  if (fence[0] === "`" && !toneOf(kind) && !kind.startsWith("tab-")) return false;
  const last = closingLine(state, start, end, new RegExp(`^${fence} *[{\\w]`), new RegExp(`^${fence}$`));
  if (last === null || silent) return last !== null;
  const words = (brace ? rest.replace(/^[^}]*\}/, "") : rest.replace(/\{.*\}$/, "")).trim();
  const title = attribute(rest, "title") ?? words.replace(/^\| *|^\[(.*)\]$/, "$1");
  return pushBox(state, { kind, title }, start, last, last + 1);
}

/** MDX: a component whose tags have lines of their own, such as `<TabItem label="npm">`. */
function component(state: StateBlock, start: number, end: number, silent: boolean): boolean {
  const [, name, attributes = ""] = /^<([A-Z][a-z]\w*)(\s[^<>]*)?(?<!\/)>$/.exec(lineAt(state, start)) ?? [];
  if (!name) return false;
  const last = closingLine(state, start, end, new RegExp(`^<${name}(\\s[^<>]*)?(?<!/)>$`), new RegExp(`^</${name}>$`));
  if (last === null || silent) return last !== null;
  const type = attribute(attributes, "type") ?? "";
  const kind = toneOf(type) ? type : name.toLowerCase().replace("aside", "note");
  return pushBox(
    state,
    { kind, title: attribute(attributes, "label|title") ?? attribute(attributes, "value") ?? "" },
    start,
    last,
    last + 1,
  );
}

function mathBlock(state: StateBlock, start: number, end: number, silent: boolean): boolean {
  if (!lineAt(state, start).startsWith("$$")) return false;
  let text = "";
  for (let line = start; line < end && !state.isEmpty(line); line++) {
    text += `${lineAt(state, line)}\n`;
    const content = /^\$\$((?:(?!\$\$)[\s\S])+)\$\$(?: *[({].*[)}])?\n$/.exec(text)?.[1];
    if (content === undefined) continue;
    if (silent) return true;
    Object.assign(state.push("math", "div", 0), { content, map: [start, line + 1] });
    state.line = line + 1;
    return true;
  }
  return false;
}

/** Alerts (`> [!NOTE]`), fenced math, a heading's `{#id}`, and MDX's imports. */
function adaptBlocks(state: StateCore): void {
  const { tokens } = state;
  for (const [index, token] of tokens.entries()) {
    const [next, inline] = [tokens[index + 1], tokens[index + 2]];
    if (token.type === "fence" && /^\{?math\}?$/.test(token.info.trim())) token.type = "math";
    if (token.type === "heading_open") next!.content = next!.content.replace(/ *\{:? *[#.][^{}]*\}$/, "");
    if (token.type === "paragraph_open" && /^import [\s\S]* from ["'].*["'];?$/.test(next!.content)) {
      token.attrSet("type", "import");
    }
    const alert =
      token.type === "blockquote_open" &&
      next?.type === "paragraph_open" &&
      /^\[!([\w-]+)\]([+-]?) *(.*)\n?/.exec(inline!.content);
    if (!alert) continue;
    const kind = alert[1]!.toLowerCase();
    const fold = alert[2] ? (alert[2] === "+" ? "open" : "closed") : undefined;
    const meta: Box = toneOf(kind)
      ? { kind, title: alert[3]!, fold }
      : { kind: "note", title: alert[3] || alert[1]!, fold };
    let close = index + 1;
    while (tokens[close]!.level > token.level) close++;
    Object.assign(token, { type: "box_open", meta });
    Object.assign(tokens[close]!, { type: "box_close", meta });
    inline!.content = inline!.content.slice(alert[0].length);
    if (!inline!.content) next.hidden = tokens[index + 3]!.hidden = true;
  }
}

// A dollar sign before a digit closes nothing, so "$5 or $10" is no formula.
const MATH = /\$\$([^$]+)\$\$|\$(?!\s)((?:\\.|[^$\\\n`])+)(?<!\s)\$(?!\d)/y;
const WIKI_LINK = /\[\[([^[\]|\n]+?)(?:\\?\|([^[\]\n]+))?\]\](?![([])/y;
const WIKI_IMAGE = /!\[\[([^[\]|\n]+?\.(?:png|jpe?g|gif|webp|avif|bmp|svg))(?:\\?\|([^[\]\n]+))?\]\]/iy;
const SUGGESTION = /\{(?:\+\+(.*?)\+\+|--(.*?)--|~~(.*?)~>(.*?)~~|==(.*?)==|>>(.*?)<<)\}/sy;

/** `$math$`, `[[wiki links]]` and CriticMarkup. */
function inlineSpan(state: StateInline, silent: boolean): boolean {
  const pattern = { $: MATH, "[": WIKI_LINK, "!": WIKI_IMAGE, "{": SUGGESTION }[state.src[state.pos]!];
  if (!pattern) return false;
  pattern.lastIndex = state.pos;
  const found = pattern.exec(state.src);
  if (!found || pattern.lastIndex > state.posMax) return false;
  state.pos = pattern.lastIndex;
  if (silent) return true;
  const { md } = state;
  const tagged = (tag: string, text?: string) => (text ? `<${tag}>${md.renderInline(text)}</${tag}>` : "");
  if (pattern === MATH) state.push("math", "span", 0).content = found[1] ?? found[2]!;
  else if (pattern === WIKI_IMAGE) {
    const [address, label] = [found[1]!, found[2] ?? found[1]!].map(md.utils.escapeHtml);
    // A number after the bar is a width.
    const width = /^\d+(?=$|x\d+$)/.exec(label!)?.[0];
    const rest = width ? `alt="${address}" width="${width}"` : `alt="${label}"`;
    state.push("html_inline", "", 0).content = `<img type="wiki" src="${address}" ${rest}>`;
  } else if (pattern === WIKI_LINK) {
    const [address, words] = [found[1]!, found[2] ?? found[1]!].map(md.utils.escapeHtml);
    state.push("html_inline", "", 0).content = `<a type="wiki" title="${address}">${words}</a>`;
  } else {
    const [, added, removed, old, replacement, highlight, comment] = found;
    state.push("html_inline", "", 0).content =
      tagged("del", removed ?? old) +
      tagged("ins", added ?? replacement) +
      tagged("u", highlight) +
      tagged("small", comment && ` (${comment})`);
  }
  return true;
}
