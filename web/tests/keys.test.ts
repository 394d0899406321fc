import { SearchQuery, search, setSearchQuery } from "@codemirror/search";
import { expect, test } from "vitest";
import { toggleBold as bold, toggleItalic as italic } from "../src/editor/emphasis";
import { tally } from "../src/editor/finding";
import { nestItem, newLine, unnestItem } from "../src/editor/lists";
import { after, stateOf } from "./editing";

test("the second press ends the marked words", () => {
  expect(after("|", bold, "bold", bold, " then")).toBe("**bold** then");
  expect(after("|", italic, "so", italic, " then")).toBe("_so_ then");
  expect(after("|", bold, "bold ", bold, "then")).toBe("**bold** then");
  expect(after("|", bold, italic, "both", italic, bold, " then")).toBe("**_both_** then");
  expect(after("**a** |", bold, "b", bold, ".")).toBe("**a** **b**.");
});

test("a mark comes off however it is nested or selected", () => {
  expect(after("one |two|", bold, italic, bold)).toBe("one _two_");
  expect(after("one |two|", italic, bold, italic)).toBe("one **two**");
  expect(after("|**two**|", bold)).toBe("two");
  expect(after("*t|wo*", italic)).toBe("two");
  expect(after("a |", bold, bold)).toBe("a ");
});

test("italics inside a word use asterisks", () => {
  expect(after("un|believ|able", italic)).toBe("un*believ*able");
});

test.each([
  ["- a|", "- a\n\nText"],
  ["- a\n- b|", "- a\n- b\n\nText"],
  ["1. a\n2. b|", "1. a\n2. b\n\nText"],
  ["- [ ] a|", "- [ ] a\n\nText"],
  ["> - a|", "> - a\n> \n> Text"],
  ["- a\n  - b|", "- a\n  - b\n- Text"],
])("Enter twice after %j leaves the list", (marked, text) => {
  expect(after(marked, newLine, newLine, "Text")).toBe(text);
});

test.each([
  ["- a\n- b|", "- a\n  - b"],
  ["1. a\n2. b|", "1. a\n   1. b"],
  ["- a\n- b|\n  - c\n- d", "- a\n  - b\n    - c\n- d"],
  ["> - a\n> - b|", "> - a\n>   - b"],
  ["- a\n- |", "- a\n  - "],
  ["- a|", "- a"],
])("Tab nests %j", (marked, text) => {
  expect(after(marked, nestItem)).toBe(text);
});

test("Shift+Tab takes an item out again, and outside a list Tab is not taken", () => {
  expect(after("- a\n  - b|\n    - c", unnestItem)).toBe("- a\n- b\n  - c");
  expect(nestItem({ state: stateOf("Text|"), dispatch() {} })).toBe(false);
});

test.each([
  ["cat", "2 of 3 matches"],
  ["dog", "Not found"],
  ["(", "Not a valid regular expression"],
])("Find counts %j", (words, said) => {
  const effects = setSearchQuery.of(new SearchQuery({ search: words, regexp: true }));
  expect(tally(stateOf("cat |cat| Cat", search()).update({ effects }).state)).toBe(said);
});
