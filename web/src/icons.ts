const PATHS = {
  check: "M3 8.5l3.2 3.2L13 4.8",
  close: "M4 4l8 8M12 4l-8 8",
  down: "M4 6l4 4 4-4",
  up: "M4 10l4-4 4 4",
  plus: "M8 3v10M3 8h10",
  search: "M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9zM10.5 10.5L14 14",
  marker: "M6 2.5l-3.5 11M8.5 6h5M7.5 10h6",
  clean: "M6 13.5l-3.5-3.5 7-7 4.5 4.5-6 6zM5.5 7l4.5 4.5M8 13.5h6",
  undo: "M5.5 3L2.5 6l3 3M2.5 6h7a3.5 3.5 0 010 7H7",
  redo: "M10.5 3l3 3-3 3M13.5 6h-7a3.5 3.5 0 000 7H9",
  play: "M4.5 3v10l8.5-5z",
  eye: "M1.5 8S4 3.5 8 3.5 14.5 8 14.5 8 12 12.5 8 12.5 1.5 8 1.5 8zM8 6.2a1.8 1.8 0 100 3.6 1.8 1.8 0 000-3.6z",
  panel: "M2 3h12v10H2zM10 3v10",
  folder: "M2 3h12v10H2zM6 3v10",
  clock: "M8 2a6 6 0 100 12A6 6 0 008 2zM8 4.8V8l2.3 1.5",
  pen: "M2.5 13.5l.8-3.2 7.7-7.7 2.4 2.4-7.7 7.7zM9.5 4.1l2.4 2.4",
  move: "M2.5 8h9M8 4.5L11.5 8 8 11.5M14 3v10",
  heading: "M6.5 2.5l-1.5 11M11 2.5l-1.5 11M3 6h10.5M2.5 10H13",
  theme: "M8 2a6 6 0 100 12A6 6 0 008 2zM8 2v12M8 5.5l3-2.5M8 9l5-4M8 12.5l6-5",
  keys: "M1.5 4h13v8.5h-13zM4.5 7h.01M8 7h.01M11.5 7h.01M5.5 10h5",
};

export type IconName = keyof typeof PATHS;

export function icon(name: IconName): SVGElement {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg!.setAttribute("class", "icon");
  svg!.setAttribute("viewBox", "0 0 16 16");
  svg!.setAttribute("aria-hidden", "true");
  path!.setAttribute("d", PATHS[name]);
  svg!.append(path!);
  return svg!;
}
