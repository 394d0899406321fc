import { call, type Reply } from "../api";
import { badge, button, dialog } from "../controls";
import { capitalised, type Child, fill, h, plural } from "../dom";
import { allDrawn, markdown } from "../markdown/render";
import { command, day, details, latestOnly, Pager, Rows, said } from "./parts";
import type { ConversationRow, SessionPart, TurnRow } from "../routes";
import type { Pane, View } from "./view";

type Spot = { quote: string } | { turn: number; is_action: boolean };

const speakerName = (speaker: string): string => (speaker === "user" ? "You" : capitalised(speaker));

const withoutBold = (text: string): string => text.replace(/\*\*(?=[^\s/*])(.*?[^\s/])\*\*/g, "$1");

export function sessionsPane(view: View): Pane {
  const draw = (row: ConversationRow | TurnRow) => ("turn" in row ? hitRow(row) : sessionRow(row));
  const rows = new Rows("Sessions", "lines", draw);
  const count = h("p", { class: "muted", role: "status" });
  const pager = new Pager(load, count);
  const latest = latestOnly();
  let query = view.query;

  async function load(): Promise<void> {
    if (query !== view.query) [query, pager.page] = [view.query, 0];
    const { page } = pager;
    const found = await latest<Reply<"memory/turns" | "memory/sessions">>(
      query ? call("memory/turns", { query, page }) : call("memory/sessions", { page }),
    );
    if (!found) return;
    count.textContent = query ? `${plural(found.total, "passage")}, the best first` : plural(found.total, "session");
    count.hidden = !found.total;
    rows.show(
      found.rows,
      query
        ? ["No session mentions that", "Sessions are searched by whole words."]
        : ["No sessions yet", h("p", {}, "Each edit is recorded as one. ", command("import"), " brings in others.")],
    );
    pager.show(found);
  }

  return { element: h("div", { class: "stack" }, count, rows.element, pager.element), load };
}

function sessionRow(one: ConversationRow): Child[] {
  const body = [
    said(withoutBold(one.title)),
    one.result && h("div", { class: "muted" }, markdown(one.result)),
    about(one),
  ];
  return [h("div", { class: "grow" }, ...body), sessionButton("Read", one.id)];
}

export function hitRow(hit: TurnRow): Child[] {
  const source = details(speakerName(hit.speaker), day(hit.day), hit.withdrawn && badge("Taken back"));
  return [
    h("div", { class: "grow" }, said(hit.speaker === "assistant" ? withoutBold(hit.text) : hit.text), source),
    sessionButton("Read", hit.session, { turn: hit.turn, is_action: hit.is_action }),
  ];
}

function about(one: ConversationRow, source?: string): HTMLElement {
  return details(
    `${day(one.started)}, ${one.started.slice(11)}`,
    source,
    plural(one.messages, "message"),
    one.edited.join(", "),
    one.withdrawn && badge("Taken back"),
    one.waiting && badge("Not yet learnt from"),
  );
}

export function sessionButton(label: string, name: string, spot?: Spot): HTMLElement {
  const element = button(label, () => openSession(name, spot), { kind: "quiet", small: true, title: name });
  element.classList.add("link");
  return element;
}

async function openSession(name: string, spot?: Spot): Promise<void> {
  const first = await call("memory/session", { name, ...spot });
  const body = h("div", { class: "memory memory-transcript", tabindex: 0, autofocus: true });
  const turnTo = async () => show(await call("memory/session", { name: first.parts[pager.page]! }));
  const pager: Pager = new Pager(turnTo, body, "Part");

  function show(part: SessionPart): void {
    const lines = part.lines.map(({ speaker, text, is_action, marked }) =>
      h(
        "div",
        { class: is_action ? "action" : undefined, "aria-current": marked && "true" },
        h("strong", {}, speakerName(speaker)),
        is_action || ["user", "pasted"].includes(speaker) ? said(text) : markdown(text),
      ),
    );
    fill(body, about(part, part.source), ...lines);
    pager.show({ page: part.part, pages: part.parts.length });
  }

  show(first);
  dialog("Session", [body], first.parts.length > 1 ? [pager.element] : [], true);
  await allDrawn();
  body.querySelector("[aria-current]")?.scrollIntoView({ block: "center" });
}
