import { button, confirm, toast } from "../controls";
import { fill, h } from "../dom";

/** A marker or an instruction. */
interface Asking {
  instruction: string;
  questions: string[];
}

interface Field {
  question: string;
  marker: Asking;
  /** Where its unsent answer is kept: by its marker's instruction, and in case that is edited, by its place. */
  stores: [string, string];
  input: HTMLTextAreaElement;
}

/** The model's open questions, each with a field. */
export class QuestionsPanel {
  readonly element = h("section", { class: "card stack questions", "aria-label": "Questions", hidden: true });
  private shown = "";
  private file = "";
  private fields: Field[] = [];

  constructor(private readonly submit: (questions: string[], answers: string[]) => Promise<void>) {}

  show(file: string, markers: Asking[]): void {
    const asking = markers.filter((marker) => marker.questions.length);
    const key = JSON.stringify([file, asking.map((marker) => [marker.instruction, marker.questions])]);
    if (key === this.shown) return;
    this.shown = key;
    this.element.hidden = !asking.length;
    const fields: Field[] = [];
    const field = (marker: Asking, question: string) => {
      // A half-written answer outlasts a reload, and a switch to another file.
      const twins = fields.filter((one) => one.question === question);
      const alike = twins.filter((one) => one.marker.instruction === marker.instruction);
      const store = (...where: unknown[]) => JSON.stringify([file, question, ...where]);
      const stores: Field["stores"] = [store(marker.instruction, alike.length), store(twins.length)];
      const unsent = sessionStorage.getItem(stores[0]) ?? sessionStorage.getItem(stores[1]);
      const input = h("textarea", { rows: 1, placeholder: "Your answer" }, unsent);
      input.oninput = () => keep({ stores, input });
      input.onkeydown = (event) => {
        if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
        event.preventDefault();
        const next = fields[fields.findIndex((one) => one.input === input) + 1];
        next ? next.input.focus() : submit.click();
      };
      fields.push({ question, marker, stores, input });
      return h("label", { class: "question" }, h("span", {}, question), input);
    };
    const send = async () => {
      if (fields.every(isBlank)) return toast("Answer at least one question first.");
      const skipped = passedOver(fields);
      if (skipped.length && !(await confirmSkipping(skipped))) return;
      const answers = fields.map((field) => (skipped.includes(field) ? "(skipped)" : field.input.value));
      // Taken out first, or a reply that comes at once would find them and fill in its own questions.
      const typed = fields.map(({ input }) => input.value);
      const fillIn = (values: string[]) => {
        for (const [index, field] of fields.entries()) {
          field.input.value = values[index] ?? "";
          keep(field);
        }
      };
      fillIn([]);
      try {
        await this.submit(
          fields.map(({ question }) => question),
          answers,
        );
      } catch (error) {
        fillIn(typed);
        throw error;
      }
    };
    const submit = button("Submit All", send, { kind: "primary" });
    fill(
      this.element,
      h("h2", {}, "The model asks"),
      ...asking.flatMap((marker) => [
        h("p", { class: "instruction" }, marker.instruction),
        ...marker.questions.map((question) => field(marker, question)),
      ]),
      h("div", { class: "row" }, submit),
    );
    // An instruction that is changed back, or a later marker in the same place, must not find an older answer.
    for (const store of file === this.file ? this.fields.flatMap(({ stores }) => stores) : [])
      sessionStorage.removeItem(store);
    fields.forEach(keep);
    [this.file, this.fields] = [file, fields];
  }
}

function keep({ stores, input }: Pick<Field, "stores" | "input">): void {
  for (const store of stores) sessionStorage.setItem(store, input.value);
}

function isBlank({ input }: Field): boolean {
  return !input.value.trim();
}

/** The blank questions of the markers whose last question is answered. */
function passedOver(fields: Field[]): Field[] {
  const lastOf = (marker: Asking) => fields.findLast((field) => field.marker === marker)!;
  return fields.filter((field) => isBlank(field) && !isBlank(lastOf(field.marker)));
}

function confirmSkipping(skipped: Field[]): Promise<boolean> {
  const list = h("ul", {}, ...skipped.map(({ question }) => h("li", {}, question)));
  const warning = h("div", {}, h("p", {}, "The model will go on without an answer to:"), list);
  return confirm("Skip a question?", warning, "Skip and submit");
}
