import { expect, test } from "vitest";
import { chunksOf } from "../src/markdown/chunks";

function html(text: string): string {
  const chunks = chunksOf({ text, html: true, markers: [] });
  return chunks.map((chunk) => chunk.html.replaceAll("\n", "")).join("");
}

test.each([
  "> [!WARNING] Hot\n> Mind it.",
  "> [!warning] Hot\n>\n> Mind it.",
  '!!! warning "Hot"\n\n    Mind it.',
  ":::warning[Hot]\nMind it.\n:::",
  "::: warning Hot\nMind it.\n:::",
  '::: {.callout-warning title="Hot"}\nMind it.\n:::',
  "```{warning} Hot\nMind it.\n```",
  "/// warning | Hot\nMind it.\n///",
  '<Aside type="caution" title="Hot">\n      Mind it.\n</Aside>',
])("%j is a callout", (text) => {
  expect(html(`${text}\n\nAfter.`)).toBe(
    '<div type="callout warn"><p type="title">Hot</p><p>Mind it.</p></div><p>After.</p>',
  );
});

test.each([
  '=== "npm"\n\n    One.\n\n=== "pip"\n\n    Two.',
  '<Tabs>\n  <TabItem label="npm">\n    One.\n  </TabItem>\n  <TabItem label="pip">\n    Two.\n  </TabItem>\n</Tabs>',
  "::::{tab-set}\n:::{tab-item} npm\nOne.\n:::\n:::{tab-item} pip\nTwo.\n:::\n::::",
])("%j is two tabs", (text) => {
  const tab = (title: string, words: string) => `<div type="tab"><p type="title">${title}</p><p>${words}</p></div>`;
  expect(html(text)).toContain(tab("npm", "One.") + tab("pip", "Two."));
});

test.each([
  ["So $a_1 < b_1$.", '<p>So <span type="math">a_1 &lt; b_1</span>.</p>'],
  ["$$\nx^2\n$$", '<div type="math">x^2</div>'],
  ["From $5 to $10.", "<p>From $5 to $10.</p>"],
  ["::: some.module\n\nText.", "<p>::: some.module</p><p>Text.</p>"],
  ["```\n:::note\n:::\n```", "<pre><code>:::note:::</code></pre>"],
  ["??? tip\n    In.", '<details type="callout good"><summary>Tip</summary><p>In.</p></details>'],
  ["1. [x] Done", "<ol><li>☑ Done</li></ol>"],
  ["## Usage {#use}", "<h2>Usage</h2>"],
  ["See [[Plan#Costs|costs]].", '<p>See <a type="wiki" title="Plan#Costs">costs</a>.</p>'],
  ["A {~~cat~>dog~~}.", "<p>A <del>cat</del><ins>dog</ins>.</p>"],
  ["A <Chart data={x} /> here.", '<p>A <span type="component">Chart</span> here.</p>'],
])("%j", (text, drawn) => {
  expect(html(text)).toBe(drawn);
});

test("a marker of several lines leaves later lines their numbers", () => {
  const text = "/@puffin: a\n\nb @/\n\n# Next";
  const markers = [{ from: 0, to: 17, instruction: "a b", state: "ready" }];
  expect(chunksOf({ text, html: true, markers }).map(({ line }) => line)).toEqual([0, 4]);
});
