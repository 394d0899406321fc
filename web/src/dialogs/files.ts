import { call } from "../api";
import { attempt, button, dialog, emptyState, field } from "../controls";
import { fill, h } from "../dom";

const MOST_LISTED = 100;

/** The files whose names hold every word of `query`. */
export function matching(files: Iterable<string>, query: string): string[] {
  const fold = (text: string) => text.normalize().toLowerCase();
  const words = fold(query).split(/\s+/);
  return [...new Set(files)].filter((file) => words.every((word) => fold(file).includes(word))).slice(0, MOST_LISTED);
}

export async function chooseFile(recent: string[], open: (file: string) => Promise<void>): Promise<void> {
  const files = await call<string[]>("files");
  const list = h("div", { class: "file-list", role: "listbox", id: "file-list", "aria-label": "Files" });
  const query = h("input", {
    role: "combobox",
    "aria-label": "Find a file",
    "aria-controls": "file-list",
    "aria-expanded": "true",
    placeholder: "Part of a name, or a path",
    oninput: show,
    onkeydown: steer,
  });
  let shown: string[] = [];
  let current = 0;

  function show(): void {
    shown = matching([...recent, ...files], query.value);
    const options = shown.map((file, index) =>
      h(
        "div",
        { role: "option", id: `file-${index}`, onclick: () => pick(file) },
        h("span", {}, file),
        recent.includes(file) && h("span", { class: "muted" }, "recent"),
      ),
    );
    const help = query.value ? "Press Enter to open that path all the same." : "Start one with New file.";
    fill(list, ...options, !shown.length && emptyState("No Markdown file found", h("p", {}, help)));
    select(0);
  }

  function select(index: number): void {
    current = (index + shown.length) % Math.max(1, shown.length);
    list.querySelectorAll("[role=option]").forEach((option, at) => (option.ariaSelected = String(at === current)));
    query.setAttribute("aria-activedescendant", `file-${current}`);
    list.children[current]?.scrollIntoView({ block: "nearest" });
  }

  function steer(event: KeyboardEvent): void {
    const file = shown[current] ?? query.value.trim();
    if (event.key === "ArrowDown" || event.key === "ArrowUp") select(current + (event.key === "ArrowDown" ? 1 : -1));
    else if (event.key === "Enter" && !event.isComposing && file) pick(file);
    else return;
    event.preventDefault();
  }

  function pick(file: string): void {
    element.close();
    void attempt(() => open(file));
  }

  function startNew(): void {
    element.close();
    newFile(open, query.value);
  }

  const element = dialog("Open a file", [query, list], [button("New file", startNew, { icon: "plus" })]);
  show();
  query.focus();
}

export function newFile(open: (file: string) => Promise<void>, suggestion = ""): void {
  askForName("New file", "Create", suggestion, (file) => call<string>("create", { file }), open);
}

/** `make` may refuse the name, which leaves the dialog open. `then` gets the file that it made. */
export function askForName(
  title: string,
  verb: string,
  suggestion: string,
  make: (name: string) => Promise<string>,
  then: (file: string) => Promise<void>,
): void {
  const name = h("input", { value: suggestion, placeholder: "notes/plan.md", required: true });
  const submit = button(
    verb,
    async () => {
      if (!name.reportValidity()) return;
      const file = await make(name.value);
      element.close();
      await then(file);
    },
    { kind: "primary" },
  );
  name.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    submit.click();
  });
  const element = dialog(title, [field("Path in the project", name)], [submit]);
  name.select();
}
