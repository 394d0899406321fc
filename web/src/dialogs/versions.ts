import { call } from "../api";
import { attempt, button, dialog, emptyState, toast } from "../controls";
import { fill, h, plural } from "../dom";
import type { OpenFile } from "../open-file";
import { spelled } from "../shortcuts";
import { diffView } from "./comparing";

const KINDS = { typed: "Saved here", found: "Before your typing", unsaved: "Typed, but not saved" };

/** Browse what the page has saved of a file. Restoring a version is typing, so the present text stays a version too. */
export async function showVersions(file: OpenFile): Promise<void> {
  const versions = await call("versions", { file: file.name });
  const title = `Versions of ${file.name}`;
  if (!versions.length) {
    dialog(title, [emptyState("No version yet", h("p", {}, "One is kept for about each minute of typing here."))]);
    return;
  }
  const options = versions.map(({ id, kind, time, characters }) => {
    const when = new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
    return new Option(`${when} · ${KINDS[kind]} · ${plural(characters, "character")}`, String(id));
  });
  const list = h("select", { size: 6, "aria-label": "Version", onchange: () => attempt(show) }, ...options);
  const comparison = h("div", { class: "stack version" });
  let shown: { text: string; destroy(): void } | undefined;

  async function show(): Promise<void> {
    const id = Number(list.value);
    restore.disabled = true;
    const text = await call("version", { file: file.name, id });
    if (id !== Number(list.value)) return;
    shown?.destroy();
    const now = file.view.state.doc.toString();
    const view = diffView("The version", now, text);
    shown = { text, destroy: () => view.destroy() };
    restore.disabled = text === now;
    const help =
      text === now ? "This is the text as it is now." : "Restoring it brings back the green, and removes the red.";
    fill(comparison, h("p", { class: "muted" }, help), text !== now && h("div", { class: "comparison" }, view.dom));
  }

  const finish = async () => {
    element.close();
    await file.retype(shown!.text);
    toast(`Version restored. ${spelled("Mod-z")} takes that back.`);
  };
  const restore = button("Restore this version", finish, { kind: "primary", disabled: true });
  const element = dialog(title, [list, comparison], [restore], true);
  element.addEventListener("close", () => shown?.destroy());
  list.selectedIndex = 0;
  list.focus();
  await show();
}
