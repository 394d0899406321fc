import { call } from "../api";
import { askFor, attempt, button, dialog, type Question } from "../controls";
import { fill, h, plural } from "../dom";
import { matching } from "../folder/paths";

const MOST_LISTED = 100;

/** Open a file. It is called before the name is known, so that the keys that follow are kept for that file. */
export type Open = (name: string | Promise<string>) => Promise<void>;

/** The first of the files that match, and a line that says how many more there are. */
export function firstMatches(files: string[], query: string): [string[], string] {
  const found = matching(files, query);
  const rest = found.length - MOST_LISTED;
  return [
    found.slice(0, MOST_LISTED),
    rest > 0 ? `${plural(rest, "more file")} not listed. Type to narrow the list.` : "",
  ];
}

/** Opens at once and lists the project later, or the first letters of a name would be typed into the document. */
export function chooseFile(recent: string[], open: Open): void {
  let files: string[] = [];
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
  const rest = h("p", { class: "muted", role: "status" });
  let shown: string[] = [];
  let current = 0;

  function show(): void {
    [shown, rest.textContent] = firstMatches([...recent, ...files], query.value);
    const options = shown.map((file, index) =>
      h(
        "div",
        { role: "option", id: `file-${index}`, onclick: () => pick(file) },
        h("span", {}, file),
        recent.includes(file) && h("span", { class: "muted" }, "recent"),
      ),
    );
    const help = query.value ? "Press Enter to open that path all the same." : "Start one with New file.";
    if (!shown.length) rest.textContent = `No file found. ${help}`;
    fill(list, ...options);
    select(0);
  }

  function select(index: number): void {
    current = (index + shown.length) % Math.max(1, shown.length);
    for (const [at, option] of [...list.children].entries()) option.ariaSelected = String(at === current);
    query.setAttribute("aria-activedescendant", shown.length ? `file-${current}` : "");
    list.children[current]?.scrollIntoView({ block: "nearest" });
  }

  function steer(event: KeyboardEvent): void {
    if (event.key === "ArrowDown" || event.key === "ArrowUp") select(current + (event.key === "ArrowDown" ? 1 : -1));
    else if (event.key !== "Enter" || event.isComposing) return;
    else if (shown.length || query.value.trim()) pick(listed.then(() => shown[current] ?? query.value.trim()));
    event.preventDefault();
  }

  function pick(file: string | Promise<string>): void {
    element.close();
    void attempt(() => open(file));
  }

  function startNew(): Promise<void> {
    element.close();
    return newFile(open, query.value);
  }

  const element = dialog("Open a file", [query, list, rest], [button("New file", startNew, { icon: "plus" })]);
  show();
  query.focus();
  const listed = attempt(async () => {
    files = await call("files", {});
    const kept = current;
    show();
    select(kept);
  });
}

export function newFile(open: Open, value = ""): Promise<void> {
  const question = {
    title: "New file",
    label: "Path in the project",
    verb: "Create",
    placeholder: "notes/plan.md",
    value,
  };
  return makeFile(question, (file) => call("create", { file }), open);
}

/** Ask for a name, `make` that file and open it. A name that is refused is asked for again. */
export async function makeFile(question: Question, make: (name: string) => Promise<string>, open: Open): Promise<void> {
  await askFor(question, (value, close) => {
    close();
    const made = make(value);
    made.catch(() => makeFile({ ...question, value }, make, open));
    return open(made);
  });
}
