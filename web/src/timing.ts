/** Run `work` one at a time. Callers that arrive during a run share the next one, which therefore sees their state. */
export function oneAtATime(work: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> | null = null;
  let waiting: Promise<void> | null = null;
  const run = (): Promise<void> => {
    if (!running) return (running = work().finally(() => (running = null)));
    const next = () => {
      waiting = null;
      return run();
    };
    return (waiting ??= running.then(next, next));
  };
  return run;
}

/** Run `work` once calls have paused for `pause` ms, or `longest` ms after the first if they never do. */
export function afterPause(work: () => unknown, pause: number, longest: number): () => void {
  let timer: number | undefined;
  let deadline: number | undefined;
  return () => {
    deadline ??= performance.now() + longest;
    clearTimeout(timer);
    timer = setTimeout(
      () => {
        deadline = undefined;
        work();
      },
      Math.min(pause, deadline - performance.now()),
    );
  };
}
