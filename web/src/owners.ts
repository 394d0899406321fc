// An owner names one opening of a file, and its draft. The browser's locks tell which of them are still in a tab.

const PREFIX = "owner ";
const awaited = new Set<string>();

export interface Owner {
  id: string;
  release(): void;
}

export function newOwner(): Promise<Owner> {
  const id = PREFIX + crypto.randomUUID();
  return new Promise((held) =>
    navigator.locks.request(id, () => new Promise<void>((release) => held({ id, release }))),
  );
}

export async function liveOwners(): Promise<string[]> {
  const { held = [] } = await navigator.locks.query();
  return held.filter(({ name, mode }) => mode === "exclusive" && name!.startsWith(PREFIX)).map(({ name }) => name!);
}

/** Call `then` once each of these owners has let go, as when its tab is closed. */
export function whenGone(owners: string[], then: () => unknown): void {
  for (const id of owners.filter((id) => !awaited.has(id))) {
    awaited.add(id);
    void navigator.locks.request(id, { mode: "shared" }, () => awaited.delete(id)).then(then);
  }
}
