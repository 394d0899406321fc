import { attempt } from "../controls";
import { type Child, h } from "../dom";
import type { Place, Visit } from "../trail";

/** Places under the names of their files, each a button that leads there. The arrow keys step through them. */
export function placeList<Row extends Place>(
  rows: Row[],
  visit: Visit,
  describe: (row: Row) => Child[],
  actions: (row: Row) => Child[] = () => [],
): HTMLElement {
  const groups = [...Map.groupBy(rows, ({ file }) => file)].flatMap(([file, places]) => [
    h("h3", {}, file),
    ...places.flatMap((place) => [
      h(
        "button",
        { type: "button", class: "place", title: `${file}:${place.line}`, onclick: () => attempt(() => visit(place)) },
        h("span", { class: "line" }, String(place.line)),
        h("span", { class: "words" }, ...describe(place)),
      ),
      ...actions(place),
    ]),
  ]);
  const onkeydown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const buttons = [...list.querySelectorAll("button")];
    buttons[buttons.indexOf(event.target as HTMLButtonElement) + step]?.focus();
  };
  const list: HTMLElement = h("div", { class: "places", onkeydown }, ...groups);
  return list;
}
