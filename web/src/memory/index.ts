import { emptyState } from "../controls";

/** Called each time the Memory view is shown, with an empty container that scrolls. */
export function mountMemory(container: HTMLElement): void {
  container.append(emptyState("Memory"));
}
