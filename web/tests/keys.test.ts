import { SearchQuery, search, setSearchQuery } from "@codemirror/search";
import { expect, test } from "vitest";
import { spaceOutside as space, toggleBold as bold, toggleItalic as italic } from "../src/editor/emphasis";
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

test("typing goes on in sound Markdown", () => {
  expect(after("|world", bold, "big ", bold, "wide ")).toBe("**big** wide world");
  expect(after("|world", italic, "big ", italic, "wide ")).toBe("*big* wide world");
  expect(after("|", bold, italic, "both", bold, italic, " plain")).toBe("**_both_** plain");
  expect(after("|", bold, italic, "both", bold, space, "thin", italic, ".")).toBe("**_both_** _thin_.");
  expect(after("|", bold, italic, "both ", italic, "thick", bold, ".")).toBe("**_both_** **thick**.");
  expect(after("a|", bold, space, "b")).toBe("a **b**");
  expect(after("a |", bold, italic, bold, "b")).toBe("a _b_");
});

test.each([
  ["|- one item|", "- **one item**"],
  ["|1. a\n2. b\n|", "1. **a**\n2. **b**\n"],
  ["|- [ ] task|", "- [ ] **task**"],
  ["|## Title|", "## **Title**"],
  ["|Title\n===|", "**Title**\n==="],
  ["|> quoted|", "> **quoted**"],
  ["|One.\n\n```\ncode\n```\n\nTwo.|", "**One.**\n\n```\ncode\n```\n\n**Two.**"],
  ["|**One.**\n\nTwo.|", "**One.**\n\n**Two.**"],
  ["|**One.**\n\n**Two.**|", "One.\n\nTwo."],
  ["**one |two| three**", "**one** two **three**"],
  ["**|one| two**", "one **two**"],
  ["a |b **c| d**", "a **b c d**"],
  ["`a |b|` c", "**`a b`** c"],
  ["|a [b| c](d)", "**a [b c](d)**"],
])("Bold on %j", (marked, text) => {
  expect(after(marked, bold)).toBe(text);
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
  ["- a\n\t- b\n\t- c|\n\t\t- d", "- a\n\t- b\n\t\t- c\n\t\t\t- d"],
  ["- a\n\t- b\n- c|", "- a\n\t- b\n\t- c"],
])("Tab nests %j", (marked, text) => {
  expect(after(marked, nestItem)).toBe(text);
});

test("Shift+Tab takes an item out again, and outside a list Tab is not taken", () => {
  expect(after("- a\n  - b|\n    - c", unnestItem)).toBe("- a\n- b\n  - c");
  expect(after("- a\n\t- b|\n\t\t- c", unnestItem)).toBe("- a\n- b\n\t- c");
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
