// An owner names one opening of a file, and its draft. The browser's locks tell which of them are still in a tab.

export interface Owner {
  id: string;
  release(): void;
}

export function newOwner(): Promise<Owner> {
  const id = crypto.randomUUID();
  return new Promise((held) =>
    navigator.locks.request(id, () => new Promise<void>((release) => held({ id, release }))),
  );
}

export async function liveOwners(): Promise<string[]> {
  const { held = [] } = await navigator.locks.query();
  return held.map(({ name }) => name!);
}
