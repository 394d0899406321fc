import { type Body, call } from "../api";
import { askFor, attempt, button, dialog, field } from "../controls";
import { firstMatches } from "../dialogs/files";
import { capitalised, fill, h, plural } from "../dom";
import type { Preferences } from "../routes";

const OTHER = "";
const LEVELS = ["off", "low", "medium", "high"] as const;
const ANOTHER_MODEL = {
  title: "Another model",
  label: "Provider and name",
  verb: "Use this model",
  placeholder: "anthropic:claude-sonnet-5-6",
  help: "The providers are anthropic, openai, gemini and ollama. Keys come from docedit's environment.",
};

/** The model, its thinking level and the context files. */
export class ChoicesPanel {
  private readonly model = h("select", { onchange: () => attempt(() => this.pickModel()) });
  private readonly think: HTMLSelectElement = h("select", {
    onchange: () =>
      attempt(() => this.choose("think", { think: LEVELS.find((level) => level === this.think.value) ?? null })),
  });
  private readonly context = button("Context files", () => this.pickContext(), { icon: "plus", small: true });
  private readonly sent = h("span", { class: "muted sent" });
  private readonly caution = h(
    "p",
    { class: "muted" },
    "The embedded model is small and errs often, so its edits are written only once you accept them.",
  );
  readonly element = h(
    "section",
    { class: "choices stack", "aria-label": "Model and context" },
    h("div", { class: "pair" }, field("Model", this.model), field("Thinking", this.think)),
    this.caution,
    h("div", { class: "row" }, this.context, this.sent),
  );
  private shown = "";

  constructor(private choices: Preferences) {
    this.show(choices);
  }

  show(choices: Preferences): void {
    this.choices = choices;
    const { model, models, think, default_think, context, standing_context } = choices;
    const key = JSON.stringify([model, models, think, default_think, context, standing_context]);
    // Rebuilding a menu would close it under the pointer.
    if (key === this.shown) return;
    this.shown = key;
    const names = [...new Set([...models, model])];
    fill(
      this.model,
      ...names.map((name) => new Option(name === "local" ? "local (embedded)" : name, name)),
      new Option("Another model…", OTHER),
    );
    fill(
      this.think,
      new Option(default_think ? `Default (${default_think})` : "Default", ""),
      ...LEVELS.map((level) => new Option(capitalised(level), level)),
    );
    this.model.value = model;
    this.think.value = think ?? "";
    this.caution.hidden = model !== "local";
    const files = [...standing_context, ...context];
    this.sent.textContent = files.length > 2 ? plural(files.length, "file") : files.join(", ") || "None";
    this.sent.title = files.join("\n");
  }

  private async choose<What extends "model" | "think" | "context">(
    what: What,
    choice: Body<`choose/${What}`>,
  ): Promise<void> {
    try {
      this.choices = await call<`choose/${What}`>(`choose/${what}`, choice);
    } finally {
      // After a refusal, the menus go back to what is in force.
      this.shown = "";
      this.show(this.choices);
    }
  }

  private async pickModel(): Promise<void> {
    if (this.model.value !== OTHER) return this.choose("model", { model: this.model.value });
    this.model.value = this.choices.model;
    await askFor(ANOTHER_MODEL, (model) => this.choose("model", { model }));
  }

  private async pickContext(): Promise<void> {
    let files: string[] = [];
    const list = h("div", { class: "file-list" });
    const tick = (file: string) => {
      const box = h("input", { type: "checkbox", checked: this.choices.context.includes(file) });
      box.onchange = async () => {
        await attempt(() => this.choose("context", { file, send: box.checked }));
        box.checked = this.choices.context.includes(file);
      };
      return h("label", { class: "tick" }, box, file);
    };
    const show = () => {
      const [shown, rest] = firstMatches([...this.choices.context, ...files], query.value);
      fill(list, ...shown.map(tick), rest && h("p", { class: "muted" }, rest));
    };
    const add = async () => {
      if (!query.value.trim()) return query.focus();
      await this.choose("context", { file: query.value.trim(), send: true });
      query.value = "";
      show();
    };
    const query: HTMLInputElement = h("input", {
      class: "spacer",
      "aria-label": "Find a file",
      placeholder: "Part of a name, or any file's path",
      oninput: show,
      onkeydown: (event: KeyboardEvent) => event.key === "Enter" && attempt(add),
    });
    const standing = this.choices.standing_context.join(", ");
    const help = `These go to the model with every request, read-only.${standing && ` Your settings also send ${standing}.`}`;
    const element = dialog(
      "Context files",
      [h("p", { class: "muted" }, help), h("div", { class: "row" }, query, button("Add path", add)), list],
      [button("Done", () => element.close(), { kind: "primary" })],
    );
    show();
    query.focus();
    files = await call("files", {});
    show();
  }
}
