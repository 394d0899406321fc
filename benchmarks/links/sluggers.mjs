// Prints the ids that one generator's own code gives the headings of the page on standard input, one to a line.
// Run it in a folder that has the packages: node --input-type=module --eval "$(cat sluggers.mjs)" NAME
import { readFileSync } from "node:fs";

const page = readFileSync(0, "utf8");
const matches = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

async function astro(options) {
  const { createMarkdownProcessor } = await import("@astrojs/markdown-remark");
  const processor = await createMarkdownProcessor({ syntaxHighlight: false, ...options });
  return processor.render(page);
}

// The text of each heading, as a browser has it.
async function texts(smartypants) {
  const { fromHtml } = await import("hast-util-from-html");
  const { toString } = await import("hast-util-to-string");
  const { children } = fromHtml((await astro({ smartypants })).code, { fragment: true });
  return children.filter((node) => node.tagName === "h2").map(toString);
}

const sluggers = {
  async github() {
    const slugger = new (await import("github-slugger")).default();
    return (await texts(false)).map((text) => slugger.slug(text));
  },
  async docusaurus() {
    const { compileToJSX } = await import("@docusaurus/mdx-loader/lib/utils.js");
    const markdownConfig = { format: "md", emoji: true, anchors: {}, hooks: {}, mdx1Compat: {} };
    markdownConfig.hooks = { onBrokenMarkdownImages: "ignore", onBrokenMarkdownLinks: "ignore" };
    const options = { markdownConfig, staticDirs: [], siteDir: "." };
    const { content } = await compileToJSX({ filePath: "page.md", fileContent: page, frontMatter: {}, options });
    return matches(content, /_components\.h2, \{\s*id: (".*")/g).map((id) => JSON.parse(id));
  },
  async starlight() {
    return (await astro({ experimentalHeadingIdCompat: true })).metadata.headings.map(({ slug }) => slug);
  },
  async "starlight 5"() {
    return (await astro({})).metadata.headings.map(({ slug }) => slug);
  },
  async vitepress() {
    const { createMarkdownRenderer } = await import("vitepress");
    return matches((await createMarkdownRenderer(".")).render(page), /<h2 id="([^"]*)"/g);
  },
  async mintlify() {
    const library = await import(`${process.cwd()}/node_modules/@mintlify/common/dist/slugify.js`);
    const counter = library.cachedSlugifyWithCounter();
    return (await texts(true)).map((text) => library.cleanHeadingId(library.slugify(text, counter)));
  },
};

console.log((await sluggers[process.argv[1]]()).join("\n"));
