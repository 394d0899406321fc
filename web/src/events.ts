// The server says when something has changed. A browser gives a host only six connections, so one tab holds the
// stream and passes each event on to the others.

const NAME = `events ${location.pathname}`;
const listeners = new Set<() => unknown>();

export function onNews(listener: () => unknown): void {
  listeners.add(listener);
}

export function listenToServer(): void {
  const tabs = new BroadcastChannel(NAME);
  const tell = () => {
    for (const listener of listeners) listener();
  };
  tabs.onmessage = tell;
  addEventListener("online", tell);
  addEventListener("offline", tell);
  document.addEventListener("visibilitychange", () => document.hidden || tell());
  // The lock is held until this tab goes, and the next in line then opens the stream.
  void navigator.locks.request(NAME, () => {
    const stream = new EventSource("api/events");
    stream.onmessage = stream.onerror = () => {
      tabs.postMessage(null);
      tell();
    };
    return new Promise(() => {});
  });
}
