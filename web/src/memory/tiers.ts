import { type Body, call } from "../api";
import { button, dialog } from "../controls";
import { capitalised, fill, h, plural } from "../dom";
import { markdown } from "../markdown/render";
import { figure, Pager, setOff } from "./parts";

export type Tier = Body<"memory/tier">["name"];

const HOLDS: Record<Tier, string> = {
  small: "The gist: decisions, conventions and recent work.",
  medium: "Session summaries and patterns. Start an instruction with “remember” to add it.",
  large: "Every transcript. Start an instruction with “ultra remember” to search it.",
};

export function tierCard([tier, tokens]: [Tier, number]): HTMLElement[] {
  return [
    h("h3", {}, capitalised(tier)),
    h("p", {}, h("span", { class: "figure" }, figure(tokens)), h("span", { class: "muted" }, " tokens")),
    h("p", { class: "muted" }, HOLDS[tier]),
    button(`Read ${tier}.md`, () => (tier === "large" ? askFirst(tokens) : read(tier, tokens))),
  ];
}

function askFirst(tokens: number): void {
  const cost = `It is about ${plural(tokens, "token")}. Here it opens a page at a time, and no model is called.`;
  const open = button(
    "Open",
    () => {
      element.close();
      return read("large", tokens);
    },
    { kind: "primary" },
  );
  const element: HTMLDialogElement = dialog(
    "Open large.md?",
    [h("p", {}, cost), h("p", { class: "muted" }, "To find one thing in it, search instead.")],
    [button("Cancel", () => element.close()), open],
  );
  open.focus();
}

async function read(name: Tier, tokens: number): Promise<void> {
  const text = h("div", { class: "memory memory-tier", tabindex: 0, autofocus: true });
  const pager = new Pager(load, text);

  async function load(): Promise<void> {
    const found = await call("memory/tier", { name, page: pager.page });
    // The two short tiers are shown as an agent gets them, with their manifest.
    fill(text, name === "large" ? markdown(found.text) : h("pre", {}, ...setOff(found.text, /^(#+ .*)/m, "strong")));
    pager.show(found);
  }

  await load();
  dialog(`${name}.md, about ${plural(tokens, "token")}`, [text], pager.element.hidden ? [] : [pager.element], true);
}
