/** Where a fact or a proposal came from, and how long it holds. */

import { capitalised, type Child, h } from "../dom";
import { day, said } from "./parts";
import { sessionButton } from "./sessions";
import type { FactRow, ProposalRow } from "../routes";

type Claim = FactRow | ProposalRow;

const SOURCES = new Map([
  ["user-told", "Added by you"],
  ["detected", "Learnt from a session"],
  ["agent", "From a coding agent"],
  ["repository", "From the repository"],
]);

export const sourceName = (claim: Claim): string => SOURCES.get(claim.source) ?? capitalised(claim.source);

export const sureness = (claim: Claim): string => `${Math.round(claim.confidence * 100)}%`;

export function period({ valid_from: from, valid_until: until }: Claim): string {
  return capitalised([from && `from ${day(from)}`, until && `until ${day(until)}`].filter(Boolean).join(" "));
}

export function quoted({ quote, session, signal, source }: Claim): Child {
  if (!quote) return null;
  // A pattern may quote a command that an agent ran, and a committed fact somebody else.
  const isOwn = signal !== "pattern" && source !== "repository";
  const caption = h("span", { class: "muted" }, isOwn ? "You said" : "Seen in a session");
  const link = session && sessionButton("Show in session", session, { quote });
  return h("figure", {}, h("figcaption", { class: "row" }, caption, link), said(quote, "blockquote"));
}

export function provenance(fact: FactRow): Child[] {
  const fields = {
    Source: sourceName(fact),
    Date: day(fact.day),
    Restated: fact.restated && day(fact.restated),
    Confidence: sureness(fact),
    Holds: period(fact),
    Used: fact.uses === 1 ? "Once" : fact.uses ? `${fact.uses} times` : "Not yet",
  };
  const pairs = Object.entries(fields).flatMap(([name, value]) =>
    value ? [h("dt", {}, name), h("dd", {}, value)] : [],
  );
  return [h("dl", {}, ...pairs), quoted(fact)];
}
