import "./styles/index.css";
import { button } from "./controls";
import { h } from "./dom";
import { mountMemory } from "./memory";

const view = h("main");
function showMemory(): void {
  const container = h("section", { class: "memory-view", "aria-label": "Memory" });
  view.replaceChildren(container);
  mountMemory(container);
}
document.body.append(h("nav", { "aria-label": "Views" }, button("Memory", showMemory)), view);
