/** The panes for what waits for a verdict: proposals, patterns and conflicts. */

import { type Body, call, type Reply } from "../api";
import { badge, button, toast } from "../controls";
import { capitalised, type Child, h, plural } from "../dom";
import { period, provenance, quoted, sourceName, sureness } from "./origin";
import { categoryName, command, day, details, enforced, latestOnly, Pager, Rows, said, savedNews } from "./parts";
import { sessionButton } from "./sessions";
import type { ConflictRow, FactRow, PatternRow, ProposalRow } from "../routes";
import type { Pane, View } from "./view";

type Verdict = "memory/review" | "memory/decide" | "memory/undismiss";
type Listing = "memory/proposals" | "memory/patterns" | "memory/conflicts";
type Keep = Body<"memory/settle">["keep"];

const DISMISSALS = { deferred: "Dismissed for now", dismissed: "Dismissed for good" };

/** `news` is told unless the verdict kept a fact. */
function verdict<Name extends Verdict>(view: View, route: Name, body: Body<Name>, news: string): () => Promise<void> {
  return () =>
    view.change(async () => {
      const saved = await call(route, body);
      toast(saved ? savedNews(saved) : news);
    });
}

function cardsPane<Name extends Listing>(
  route: Name,
  title: string,
  intro: string,
  draw: (row: Reply<Name>["rows"][number]) => Child[],
  ...empty: [string, Child]
): Pane {
  const rows = new Rows(title, "cards", draw);
  const lead = h("p", { class: "muted" }, intro);
  const pager = new Pager(load, lead);
  const latest = latestOnly();

  async function load(): Promise<void> {
    const found = await latest(call(route, { page: pager.page }));
    if (!found) return;
    lead.hidden = !found.total;
    rows.show(found.rows, empty);
    pager.show(found);
  }

  return { element: h("div", { class: "stack" }, lead, rows.element, pager.element), load };
}

export function proposalsPane(view: View): Pane {
  function card(proposal: ProposalRow): Child[] {
    const { id, text } = proposal;
    const answer = (approve: boolean) =>
      verdict(view, "memory/review", { id, approve }, "Rejected. It will not be proposed again.");
    const tags = proposal.tags.map((tag) => `#${tag}`).join(" ");
    const fromAgent = proposal.source === "agent";
    return [
      h("div", { class: "headline" }, said(text), badge(sourceName(proposal), fromAgent ? "warn" : "plain")),
      details(categoryName(proposal.category), tags, period(proposal), `${sureness(proposal)} sure`),
      fromAgent ? h("p", { class: "muted" }, "These are the agent's words, not yours.") : quoted(proposal),
      proposal.terms.length > 0 && h("p", { class: "notice info" }, enforced(proposal)),
      proposal.withdrawn && h("p", { class: "notice warn" }, "You undid or rejected the edit in which you said this."),
      ...proposal.contradicts.map((old) =>
        h("p", { class: "notice warn" }, `May contradict memory ${old.id}: ${old.text}`),
      ),
      ...proposal.repeats.map((old) => h("p", { class: "notice info" }, `May repeat memory ${old.id}: ${old.text}`)),
      h("div", { class: "row" }, button("Approve", answer(true), { kind: "primary" }), button("Reject", answer(false))),
    ];
  }

  return cardsPane(
    "memory/proposals",
    "Proposals",
    "Until you approve one, it is used only on the file where you said it, or beside a fact that it corrects.",
    card,
    "No proposal is waiting",
    h("p", {}, "They come with edits, from coding agents, and from ", command("save"), "."),
  );
}

export function patternsPane(view: View): Pane {
  function card(pattern: PatternRow): Child[] {
    const { id, kind, subject, status, sessions } = pattern;
    const seen = details(capitalised(kind), `Seen in ${plural(sessions.length, "session")}`);
    if (status !== "pending") {
      const outcome =
        status === "active" ? badge(`Kept as memory ${pattern.memory}`, "good") : badge(DISMISSALS[status]);
      const restore = verdict(view, "memory/undismiss", { id: id!, subject }, "No longer dismissed.");
      const actions = status !== "active" && h("div", { class: "row" }, button("Restore", restore, { small: true }));
      return [h("div", { class: "headline settled" }, said(subject), outcome), seen, actions];
    }
    const answer = (status: "active" | keyof typeof DISMISSALS) =>
      verdict(view, "memory/decide", { kind, subject, status }, status === "active" ? "" : `${DISMISSALS[status]}.`);
    const sightings = sessions.map(({ session, quote }) => {
      const started = pattern.started[session];
      const link = started && sessionButton(`Session of ${day(started)}`, session, { quote });
      return h("div", { class: "sighting" }, said(quote, "blockquote"), link);
    });
    return [
      h("div", { class: "headline" }, said(subject)),
      seen,
      h("div", { class: "sightings" }, ...sightings),
      h("div", {}, h("strong", {}, capitalised(pattern.suggestion)), pattern.fact !== subject && said(pattern.fact)),
      h(
        "div",
        { class: "row" },
        button("Apply", answer("active"), { kind: "primary" }),
        button("Dismiss for now", answer("deferred"), { title: "Until another session shows it" }),
        button("Dismiss for good", answer("dismissed")),
      ),
    ];
  }

  return cardsPane(
    "memory/patterns",
    "Patterns",
    "What keeps coming back in your latest sessions. One that you apply becomes a fact.",
    card,
    "No pattern was found",
    "Instructions, decisions, fixes and commands show here once several sessions share them.",
  );
}

export function conflictsPane(view: View): Pane {
  function side(age: string, fact: FactRow): HTMLElement {
    const heading = h("h3", {}, age, h("span", { class: "muted" }, ` · Memory ${fact.id}`));
    const text = h("div", { class: "headline" }, said(fact.text));
    return h("section", { "aria-label": age }, heading, text, h("div", { class: "stack" }, ...provenance(fact)));
  }

  function card(conflict: ConflictRow): Child[] {
    const refs = { old: conflict.old.ref, new: conflict.new.ref };
    const settle = async (keep: Keep) => {
      const { superseded, notes } = await call("memory/settle", { ...refs, keep });
      const news = superseded ? `Memory ${superseded} is superseded. You can restore it under Retired.` : "Kept both.";
      toast([news, ...notes].join(" "));
    };
    const keep = (which: Keep) => button(`Keep ${which}`, () => view.change(() => settle(which)));
    return [
      h("div", { class: "sides" }, side("Old", conflict.old), side("New", conflict.new)),
      h("div", { class: "row verdicts" }, keep("old"), keep("both"), keep("new")),
    ];
  }

  return cardsPane(
    "memory/conflicts",
    "Conflicts",
    "These may contradict each other. Both are recalled until you choose, and the one you drop stays on record.",
    card,
    "No conflicts",
    "When a new fact seems to contradict an old one, you choose between them here.",
  );
}
