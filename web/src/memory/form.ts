/** The dialog that adds a fact, or edits one. */

import { call, messageOf } from "../api";
import { button, confirm, dialog, field, toast } from "../controls";
import { capitalised, h } from "../dom";
import { provenance } from "./origin";
import { savedNews } from "./parts";
import type { FactRow } from "../routes";
import type { View } from "./view";

const NAMES = ["text", "category", "signal", "tags", "until"] as const;

function valuesOf(fact?: FactRow): Record<(typeof NAMES)[number], string> {
  return {
    text: fact?.text ?? "",
    category: fact?.category ?? "",
    signal: fact?.signal ?? "",
    tags: fact?.topics.join(", ") ?? "",
    until: fact?.valid_until ?? "",
  };
}

export function openForm(view: View, fact?: FactRow): void {
  const { signals, known_categories: categories } = view.status;
  const kinds = ["", ...signals].map((value) => h("option", { value }, capitalised(value || "unspecified")));
  const controls = {
    text: h("textarea", { rows: 4, dir: "auto", placeholder: "Use British spelling" }),
    category: h("input", { list: "memory-categories", placeholder: "Chosen for you" }),
    signal: h("select", {}, ...kinds),
    tags: h("input", { placeholder: "spelling, docs" }),
    until: h("input", { type: "date", max: "9999-12-31" }),
  };
  for (const name of NAMES) controls[name].value = valuesOf(fact)[name];
  const isTouched = (name: (typeof NAMES)[number]) => controls[name].value !== valuesOf(fact)[name];
  const problem = h("p", { class: "notice bad", role: "alert", hidden: true });

  /** Returns the news, and throws if nothing was saved. */
  async function send(): Promise<string> {
    if (controls.until.validity.badInput) throw new Error("The last day is incomplete. Finish it, or clear it.");
    const { text, category, signal, tags, until } = controls;
    const form = {
      text: text.value,
      category: category.value,
      signal: signal.value,
      tags: tags.value,
      until: until.value || null,
    };
    const secret = (reply: { hidden: boolean }) => (reply.hidden ? " A secret in it was hidden." : "");
    if (!fact) {
      const saved = await call("memory/add", { form });
      const unused = !saved.is_new && NAMES.slice(1).some(isTouched) ? " Its other fields stay as they were." : "";
      return savedNews(saved) + unused + secret(saved);
    }
    const reply = await call("memory/edit", { ref: fact.ref, form });
    if (reply.saved) return savedNews(reply.saved, `Saved memory ${reply.fact.id}.`) + secret(reply);
    for (const name of NAMES) if (!isTouched(name)) controls[name].value = valuesOf(reply.fact)[name];
    fact = reply.fact;
    const next = "Save again to put your changes over it.";
    throw new Error(`Not saved: this memory was changed meanwhile. It now reads:\n\n${fact.text}\n\n${next}`);
  }

  const save = button(
    "Save",
    () =>
      view.change(async () => {
        try {
          const news = await send();
          element.close();
          toast(news);
        } catch (error) {
          problem.textContent = messageOf(error);
          problem.hidden = false;
          problem.scrollIntoView({ block: "nearest" });
        }
      }),
    { kind: "primary", title: "Ctrl+Enter" },
  );

  async function leave(): Promise<void> {
    const isSafe =
      !NAMES.some(isTouched) || (await confirm("Discard what you typed?", "It has not been saved.", "Discard"));
    if (isSafe) element.close();
  }

  async function onkeydown(event: KeyboardEvent): Promise<void> {
    if (event.isComposing) return;
    const saves = event.key === "Enter" && (event.ctrlKey || event.metaKey);
    if (!saves && event.key !== "Escape") return;
    event.preventDefault();
    event.stopPropagation();
    if (saves) save.click();
    else await leave();
  }

  const body = h(
    "div",
    { class: "memory memory-form stack" },
    problem,
    field("Fact", controls.text),
    h(
      "div",
      { class: "pairs" },
      field("Category", controls.category),
      field("Kind", controls.signal),
      field("Tags", controls.tags),
      field("Last day it holds", controls.until),
    ),
    h("datalist", { id: "memory-categories" }, ...categories.map((value) => h("option", { value }))),
    fact?.vault && h("p", { class: "notice info" }, `Every project in the vault ${fact.vault} shares this fact.`),
    fact && h("div", { class: "origin stack" }, ...provenance(fact)),
  );
  const title = fact ? `Memory ${fact.id}` : "Add a fact";
  const element: HTMLDialogElement = dialog(title, [body], [button("Cancel", leave), save], false, leave);
  element.addEventListener("keydown", onkeydown);
  controls.text.focus();
}
