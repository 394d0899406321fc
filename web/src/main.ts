import "./styles/index.css";
import { call, messageOf } from "./api";
import { attempt, button, emptyState, toast } from "./controls";
import { DocumentView } from "./document-view";
import { fill, h } from "./dom";
import { listenToServer, onNews } from "./events";
import { mountMemory, proposalsBadge } from "./memory";
import { listenFor, showShortcuts } from "./shortcuts";
import { fileInAddress, resumed } from "./trail";

const NEXT_THEME = { system: "light", light: "dark", dark: "system" } as const;

function frame(editor: DocumentView): HTMLElement[] {
  const other = h("div", { class: "other-view", hidden: true });
  const showView = (memory: boolean) => {
    editor.element.hidden = memory;
    other.hidden = !memory;
    sessionStorage.setItem("view", memory ? "memory" : "document");
    for (const [index, tab] of tabs.entries()) tab.ariaPressed = String(index === Number(memory));
    const container = h("section", { class: "memory-view", "aria-label": "Memory" });
    fill(other, memory && container);
    if (memory) return mountMemory(container);
    editor.controller.file?.view.focus();
    // A fact may have brought new terms.
    void editor.controller.file?.survey();
  };
  const tabs = ["Document", "Memory"].map((name) => button(name, () => showView(name === "Memory"), { kind: "quiet" }));
  tabs[1]!.append(proposalsBadge());
  const switchTheme = async () => {
    await editor.arrange({ theme: NEXT_THEME[editor.layout.theme] });
    toast(editor.layout.theme === "system" ? "The theme follows your system." : `The theme is ${editor.layout.theme}.`);
  };
  const help = button("Keyboard shortcuts", () => showShortcuts(editor.shortcuts), {
    kind: "quiet",
    icon: "keys",
    iconOnly: true,
  });
  editor.shortcuts.push({ keys: "F1", label: "This list", run: () => help.click() });
  for (const one of [editor.folderButton, editor.fileButton, editor.newButton])
    one.addEventListener("click", () => editor.element.hidden && showView(false), true);
  listenFor(editor.shortcuts, () => !editor.element.hidden);
  showView(sessionStorage.getItem("view") === "memory");
  const header = h(
    "header",
    { class: "masthead" },
    h("h1", {}, "docedit"),
    editor.folderButton,
    editor.fileButton,
    editor.controller.saveState.label,
    h("span", { class: "spacer" }),
    editor.newButton,
    h("nav", { "aria-label": "Views" }, ...tabs),
    button("Theme", switchTheme, { kind: "quiet", icon: "theme", iconOnly: true }),
    help,
  );
  return [header, h("main", {}, editor.element, other)];
}

function saveOnLeaving({ controller }: DocumentView): void {
  const save = () => controller.file?.atRisk && controller.file.sync();
  document.addEventListener("visibilitychange", () => document.hidden && save());
  addEventListener("blur", save);
  addEventListener("beforeunload", (event) => save() && event.preventDefault());
  addEventListener("pagehide", () => controller.file?.saveAtOnce());
}

async function start(): Promise<void> {
  const choices = await call("choices", {});
  const editor = new DocumentView(choices);
  document.body.append(...frame(editor));
  // Before the first file opens: its text takes keys while the rest is still being fetched.
  saveOnLeaving(editor);
  const file = fileInAddress() ?? choices.named_file ?? choices.recent[0];
  if (file) await attempt(() => editor.trail.visit(resumed(file)));
  onNews(editor.controller.catchUp);
  listenToServer();
  void editor.controller.catchUp();
}

start().catch((error) => document.body.append(emptyState("The editor cannot start", h("p", {}, messageOf(error)))));
