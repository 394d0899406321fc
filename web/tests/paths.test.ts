import { expect, test } from "vitest";
import { matching, rowsOf } from "../src/folder/paths";

// Browsers have it, and Node only from release 21.
Map.groupBy ??= (items, keyOf) => {
  const groups = new Map();
  for (const [index, item] of [...items].entries()) {
    const key = keyOf(item, index);
    groups.set(key, [...(groups.get(key) ?? []), item]);
  }
  return groups;
};

const FILES = ["a.md", "guide/deep/one.md", "guide/setup.md", "setup/index.md", "Café.md"];
const none = new Set<string>();

test("folders come first, and only open ones show their files", () => {
  const rows = rowsOf(FILES, new Set(["guide"]), none).map(({ depth, label }) => " ".repeat(depth) + label);
  expect(rows).toEqual(["guide", " deep", " setup.md", "setup", "a.md", "Café.md"]);
});

test("a long folder says how many more it holds, and always shows the open file", () => {
  const files = Array.from({ length: 5000 }, (_, number) => `${number}.md`);
  const labels = rowsOf(files, none, none, "4000.md").map(({ label }) => label);
  expect(labels.slice(299)).toEqual(["299.md", "4000.md", "Show 4,699 more"]);
  expect(rowsOf(files, none, new Set([""]))).toHaveLength(5000);
});

test("a file's own name outranks its folder's, whatever the letter case or Unicode form", () => {
  expect(matching(FILES.toReversed(), "SETUP")).toEqual(["guide/setup.md", "setup/index.md"]);
  expect(matching(FILES, "cafe\u0301")).toEqual(["Café.md"]);
  expect(matching(FILES, "one guide")).toEqual(["guide/deep/one.md"]);
});
