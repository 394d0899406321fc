import { defaultKeymap, historyKeymap } from "@codemirror/commands";
import { searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";
import { changes } from "./changes";
import { spaceOutside } from "./emphasis";
import { finding } from "./finding";
import { instructing } from "./instructing";
import { markdownSupport } from "./language";
import { listKeys } from "./lists";
import { flaws, markers } from "./markers";
import { forgetsDisplacement } from "./outside";
import { suggestions } from "./suggestions";
import { lastSurvey } from "./survey";
import { undoing } from "./undoing";

/** What every CodeMirror view on the page needs. `label` names it for a screen reader. */
export function basics(label: string): Extension {
  const nonce = document.querySelector<HTMLMetaElement>("meta[name=style-nonce]")!.content;
  return [
    EditorView.cspNonce.of(nonce),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ "aria-label": label }),
    highlightSpecialChars(),
  ];
}

export const writing: Extension = [
  basics("Document"),
  lineNumbers(),
  highlightActiveLineGutter(),
  undoing,
  forgetsDisplacement,
  finding,
  markdownSupport,
  placeholder("Start writing. Leave a marker wherever you want the model's help."),
  EditorView.contentAttributes.of({ spellcheck: "true" }),
  keymap.of([{ key: "Space", run: spaceOutside }, ...listKeys, ...searchKeymap, ...historyKeymap, ...defaultKeymap]),
  lastSurvey,
  markers,
  flaws,
  changes,
  suggestions,
  instructing,
];
