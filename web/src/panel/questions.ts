import { button, toast } from "../controls";
import { fill, h } from "../dom";
import type { Marker } from "../types";

/** The open questions in the document's markers, each with a field. */
export class QuestionsPanel {
  readonly element = h("section", { class: "card stack questions", "aria-label": "Questions", hidden: true });
  private shown = "";

  constructor(private readonly submit: (questions: string[], answers: string[]) => Promise<void>) {}

  show(file: string, markers: Marker[]): void {
    const asking = markers.filter((marker) => marker.questions.length);
    const key = JSON.stringify([file, asking.map((marker) => [marker.instruction, marker.questions])]);
    if (key === this.shown) return;
    this.shown = key;
    this.element.hidden = !asking.length;
    const fields: { question: string; store: string; input: HTMLTextAreaElement }[] = [];
    const field = (instruction: string, question: string) => {
      // A half-written answer outlasts a reload, and a switch to another file.
      const twins = fields.filter((one) => one.question === question).length;
      const store = JSON.stringify([file, instruction, question, twins]);
      const input = h("textarea", { rows: 1, placeholder: "Your answer" }, sessionStorage.getItem(store));
      input.oninput = () => sessionStorage.setItem(store, input.value);
      input.onkeydown = (event) => {
        if (event.key !== "Enter" || event.isComposing) return;
        event.preventDefault();
        const next = fields[fields.findIndex((one) => one.input === input) + 1];
        next ? next.input.focus() : submit.click();
      };
      fields.push({ question, store, input });
      return h("label", { class: "question" }, h("span", {}, question), input);
    };
    const send = async () => {
      const answers = fields.map(({ input }) => input.value);
      if (!answers.join("").trim()) return toast("Answer at least one question first.");
      await this.submit(
        fields.map(({ question }) => question),
        answers,
      );
      for (const { store } of fields) sessionStorage.removeItem(store);
    };
    const submit = button("Submit All", send, { kind: "primary" });
    fill(
      this.element,
      h("h2", {}, "The model asks"),
      ...asking.flatMap(({ instruction, questions }) => [
        h("p", { class: "instruction" }, instruction),
        ...questions.map((question) => field(instruction, question)),
      ]),
      h("div", { class: "row" }, submit),
    );
  }
}
