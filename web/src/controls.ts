import { messageOf } from "./api";
import { type Child, h } from "./dom";
import { icon, type IconName } from "./icons";

const TOAST_MS = 5000;

export interface ButtonOptions {
  kind?: "primary" | "quiet" | "danger";
  icon?: IconName;
  /** Show only the icon. The label still names the button. */
  iconOnly?: boolean;
  small?: boolean;
  title?: string;
  disabled?: boolean;
}

/** While `action` runs, further clicks are ignored. If it fails, its message is shown. */
export function button(label: string, action: () => unknown, options: ButtonOptions = {}): HTMLButtonElement {
  const element = h(
    "button",
    {
      type: "button",
      class: ["button", options.kind, options.small && "small", options.iconOnly && "square"].filter(Boolean).join(" "),
      title: options.title ?? (options.iconOnly ? label : undefined),
      disabled: options.disabled,
      onclick: async () => {
        if (element.ariaBusy) return;
        element.ariaBusy = "true";
        await attempt(action);
        element.ariaBusy = null;
      },
    },
    options.icon && icon(options.icon),
    h("span", { class: options.iconOnly ? "unseen" : "label" }, label),
  );
  return element;
}

/** Run something that the author asked for, and tell them if it fails. */
export async function attempt(action: () => unknown): Promise<void> {
  // An error is about what was tried before.
  clearToast("error");
  try {
    await action();
  } catch (error) {
    toast(messageOf(error), "error");
  }
}

const toasts = h("div", { class: "toasts", popover: "manual" });

/** News fades. An error stays until the next action, or until `clearToast` says that its cause has gone. */
export function toast(message: string, kind: "news" | "error" = "news"): void {
  const element: HTMLElement = h(
    "div",
    { class: `toast ${kind}`, role: kind === "error" ? "alert" : "status" },
    h("p", {}, message),
    button("Dismiss", () => element.remove(), { kind: "quiet", icon: "close", iconOnly: true, small: true }),
  );
  // Outside an open dialog it would be dimmed and out of reach.
  ([...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body).append(toasts);
  toasts.replaceChildren(element);
  toasts.togglePopover(true);
  if (kind === "news") setTimeout(() => element.remove(), TOAST_MS);
}

/** What was said of one action or file must not be read as said of the next. */
export function clearToast(kind?: "error"): void {
  toasts.querySelector(kind ? `.${kind}` : ".toast")?.remove();
}

/** Open a modal dialog. It is removed when closed, by `close()`, Escape or its own button, unless `leave` does that. */
export function dialog(
  title: string,
  body: Child[],
  actions: Child[] = [],
  wide = false,
  leave?: () => unknown,
): HTMLDialogElement {
  const close = button("Close", leave ?? (() => element.close()), { kind: "quiet", icon: "close", iconOnly: true });
  const closed = () => {
    element.remove();
    // What had the focus may be gone, and keys would then go nowhere.
    if (document.activeElement === document.body) document.querySelector<HTMLElement>(".sheet .cm-content")?.focus();
  };
  const element: HTMLDialogElement = h(
    "dialog",
    { class: wide ? "wide" : undefined, "aria-label": title, onclose: closed },
    h("header", {}, h("h2", {}, title), close),
    h("div", { class: "body" }, ...body),
    actions.length > 0 && h("footer", {}, ...actions),
  );
  document.body.append(element);
  element.showModal();
  return element;
}

/** Ask before something that cannot be taken back. `verb` labels the button that goes ahead. */
export function confirm(title: string, message: Child, verb: string): Promise<boolean> {
  const cancel = button("Cancel", () => element.close());
  const element: HTMLDialogElement = dialog(
    title,
    [message],
    [cancel, button(verb, () => element.close("yes"), { kind: "danger" })],
  );
  cancel.focus();
  return new Promise((resolve) => element.addEventListener("close", () => resolve(element.returnValue === "yes")));
}

export function field(label: string, control: HTMLElement): HTMLLabelElement {
  return h("label", { class: "field" }, h("span", {}, label), control);
}

export type Tone = "good" | "bad" | "warn" | "info" | "plain";

export function badge(text: string, tone: Tone = "plain"): HTMLElement {
  return h("span", { class: `badge ${tone}` }, text);
}

export function emptyState(title: string, ...help: Child[]): HTMLElement {
  return h("div", { class: "empty" }, h("h3", {}, title), ...help);
}

export interface Question {
  title: string;
  label: string;
  verb: string;
  value?: string;
  placeholder?: string;
  help?: string;
}

/** Ask for one line. If `use` refuses it, the dialog stays open. Gives what `use` did, or null if dismissed. */
export function askFor<Result>(
  question: Question,
  use: (text: string, close: () => void) => Promise<Result>,
): Promise<Result | null> {
  const { title, label, verb, value, placeholder, help } = question;
  let result: Result | null = null;
  const onkeydown = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    submit.click();
  };
  const input = h("input", { value, placeholder, required: true, spellcheck: "false", onkeydown });
  const finish = async () => {
    if (!input.reportValidity()) return;
    result = await use(input.value, () => element.close());
    element.close();
  };
  const submit = button(verb, finish, { kind: "primary" });
  const element = dialog(title, [field(label, input), help && h("p", { class: "muted" }, help)], [submit]);
  input.select();
  return new Promise((resolve) => element.addEventListener("close", () => resolve(result)));
}
