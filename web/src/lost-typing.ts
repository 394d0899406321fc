import { call } from "./api";
import { button } from "./controls";
import { showDiff } from "./dialogs/comparing";
import { fill, h } from "./dom";
import type { OpenFile } from "./open-file";

const MOST_QUOTED = 120;

/** Says that another program has taken away typing, and offers it back. */
export class LostTyping {
  readonly element = h("div", { class: "strip trouble", role: "alert", hidden: true });
  private shown = "";
  private file: OpenFile | null = null;

  show(file: OpenFile): void {
    const { name, lost, warning } = file;
    const key = JSON.stringify([name, lost, warning]);
    if (key === this.shown && file === this.file) return;
    [this.shown, this.file] = [key, file];
    const ids = Object.keys(lost).map(Number);
    this.element.hidden = !ids.length && !warning;
    if (!ids.length) return fill(this.element, warning);
    const words = Object.values(lost).flat().join(" … ");
    const quoted = words.length > MOST_QUOTED ? `${words.slice(0, MOST_QUOTED).toWellFormed()}…` : words;
    const compare = () => file.sync().then(() => call("lost/compare", { file: name }));
    const dismiss = async () => {
      await call("lost/dismiss", { file: name, ids });
      await file.sync();
      file.view.focus();
    };
    const putBack = async () => {
      const [before, after] = await compare();
      if (before !== file.view.state.doc.toString()) throw new Error(`${name} has just changed. Try again.`);
      await file.retype(after);
      await dismiss();
    };
    const look = () => compare().then(([before, after]) => showDiff("With your typing put back", before, after));
    fill(
      this.element,
      h("span", { class: "spacer" }, `Another program saved this file without what you typed here: “${quoted}”`),
      h(
        "span",
        { class: "row" },
        button("Put it back", putBack, { small: true, kind: "primary" }),
        button("Show", look, { small: true }),
        button("Leave it out", dismiss, { small: true }),
      ),
    );
  }

  clear(): void {
    this.file = null;
    this.element.hidden = true;
  }
}
