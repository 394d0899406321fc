// The parts of a preview that plain HTML cannot show. They are built after the sanitiser, from its text.
import { h } from "../dom";

/** Each run of tabs gets a row of buttons, and shows one tab at a time. */
export function drawTabs(root: ParentNode): void {
  for (const first of root.querySelectorAll<HTMLElement>("div[type=tab]:not(div[type=tab] + *)")) {
    const tabs = [first];
    for (let next = first.nextElementSibling; next?.matches("div[type=tab]"); next = next.nextElementSibling) {
      tabs.push(next as HTMLElement);
    }
    const show = (chosen: number) => {
      for (const [index, tab] of tabs.entries()) {
        tab.hidden = index !== chosen;
        buttons[index]!.ariaPressed = String(index === chosen);
      }
    };
    const buttons = tabs.map((tab, index) => {
      const title = tab.querySelector(":scope > [type=title]");
      title?.remove();
      return h("button", { type: "button", onclick: () => show(index) }, title?.textContent || `Tab ${index + 1}`);
    });
    first.before(h("div", { class: "tab-row" }, ...buttons));
    show(0);
  }
}

/** A formula that cannot be drawn stays as its source. The library is loaded for the first one. */
export async function drawMath(root: ParentNode): Promise<void> {
  const formulas = [...root.querySelectorAll<HTMLElement>(":is(div, span)[type=math]")];
  if (!formulas.length) return;
  const { default: temml } = await import("temml");
  for (const formula of formulas) {
    const source = formula.textContent;
    try {
      temml.render(source, formula, { displayMode: formula.tagName === "DIV", throwOnError: true, maxSize: [20, 300] });
    } catch (error) {
      formula.replaceChildren(h("code", { title: String(error) }, source));
    }
  }
}
