import type { EditorView } from "@codemirror/view";
import { h } from "./dom";

export type Command = (view: EditorView) => unknown;

/** Takes the typing that is meant for a file which is still being opened. */
export class HeldKeys {
  private readonly field = h("textarea", { class: "unseen held-keys", "aria-label": "Opening the file" });
  private readonly steps: (string | Command)[] = [];
  /** Settled unless an input method is in the middle of a word. */
  composed: Promise<unknown> = Promise.resolve();

  constructor() {
    this.field.addEventListener("compositionstart", () => {
      this.composed = new Promise((done) => this.field.addEventListener("compositionend", done, { once: true }));
    });
    document.body.append(this.field);
    this.field.focus({ preventScroll: true });
  }

  defer(command: Command): void {
    this.steps.push(this.field.value, command);
    this.field.value = "";
  }

  playInto(view: EditorView): void {
    for (const step of [...this.steps, this.field.value].filter(Boolean)) {
      const focused = document.activeElement;
      if (typeof step !== "string") step(view);
      // Find or Instruct was among the commands.
      else if (isField(focused) && view.dom.contains(focused))
        focused.setRangeText(step, focused.selectionStart!, focused.selectionEnd!, "end");
      else view.dispatch(view.state.replaceSelection(step), { userEvent: "input.type", scrollIntoView: true });
    }
  }

  get text(): string {
    return [...this.steps, this.field.value].filter((step) => typeof step === "string").join("");
  }

  close(): void {
    this.field.remove();
  }
}

function isField(element: Element | null): element is HTMLInputElement | HTMLTextAreaElement {
  return element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
}
