import { markdown, markdownLanguage } from "@codemirror/lang-markdown";
import { syntaxHighlighting, syntaxTree } from "@codemirror/language";
import type { Extension, Range } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import { tagHighlighter, tags } from "@lezer/highlight";
import type { MarkdownConfig } from "@lezer/markdown";

/** Without this, the last line of front matter would be taken for a heading. */
const frontMatter: MarkdownConfig = {
  defineNodes: [{ name: "FrontMatter", block: true, style: tags.comment }],
  parseBlock: [
    {
      name: "FrontMatter",
      before: "HorizontalRule",
      parse(context, line) {
        const fence = line.text.trimEnd();
        if (context.lineStart > 0 || !["---", "+++"].includes(fence) || !context.peekLine().trim()) return false;
        while (context.nextLine() && ![fence, "..."].includes(line.text.trimEnd()));
        const end = context.lineStart + line.text.length;
        context.nextLine();
        context.addElement(context.elt("FrontMatter", 0, end));
        return true;
      },
    },
  ],
};

const highlighter = tagHighlighter([
  { tag: tags.heading1, class: "md-heading md-1" },
  { tag: tags.heading2, class: "md-heading md-2" },
  { tag: tags.heading, class: "md-heading" },
  { tag: tags.strong, class: "md-strong" },
  { tag: tags.emphasis, class: "md-emphasis" },
  { tag: tags.strikethrough, class: "md-struck" },
  { tag: tags.link, class: "md-link" },
  { tag: tags.monospace, class: "md-code" },
  { tag: [tags.quote, tags.url, tags.comment, tags.labelName, tags.tagName], class: "md-quiet" },
  { tag: [tags.processingInstruction, tags.contentSeparator, tags.angleBracket], class: "md-syntax" },
]);

const ALIGNED = new Set(["FencedCode", "CodeBlock", "Table", "FrontMatter"]);
const alignedLine = Decoration.line({ class: "md-aligned" });

const STARTS_RIGHT_TO_LEFT = /^\P{L}*[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}]/u;
const rightToLeftLine = Decoration.line({ attributes: { dir: "rtl" } });

/** Code and tables line up in columns, and a line runs the way its script does. Only those in view are looked at. */
function styledLines({ state, viewport }: EditorView): DecorationSet {
  const lines: Range<Decoration>[] = [];
  syntaxTree(state).iterate({
    ...viewport,
    enter({ name, from, to }) {
      if (!ALIGNED.has(name)) return name !== "Paragraph";
      for (let at = Math.max(from, viewport.from); at <= Math.min(to, viewport.to);) {
        const line = state.doc.lineAt(at);
        lines.push(alignedLine.range(line.from));
        at = line.to + 1;
      }
      return false;
    },
  });
  for (let number = state.doc.lineAt(viewport.from).number; number <= state.doc.lineAt(viewport.to).number; number++) {
    const { from, text } = state.doc.line(number);
    if (STARTS_RIGHT_TO_LEFT.test(text)) lines.push(rightToLeftLine.range(from));
  }
  return Decoration.set(lines, true);
}

const lineStyles = ViewPlugin.define(
  (view) => ({
    lines: styledLines(view),
    update({ docChanged, viewportChanged, startState, state }: ViewUpdate) {
      if (docChanged || viewportChanged || syntaxTree(startState) !== syntaxTree(state)) this.lines = styledLines(view);
    },
  }),
  { decorations: (plugin) => plugin.lines },
);

export const markdownSupport: Extension = [
  markdown({ base: markdownLanguage, extensions: frontMatter, completeHTMLTags: false, addKeymap: false }),
  syntaxHighlighting(highlighter),
  lineStyles,
  EditorView.perLineTextDirection.of(true),
];
