const MOST_IN_A_FOLDER = 300;

/** A line of the tree. A `more` stands for the rest of a long folder, whose path it has. */
export interface Row {
  kind: "folder" | "file" | "more";
  path: string;
  label: string;
  depth: number;
}

/** The folders that hold a path, outermost first. */
export function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** The rows in view: those of the `expanded` folders, and of a long folder all of them only if it is shown `whole`. */
export function rowsOf(files: string[], expanded: Set<string>, whole: Set<string>, current = "", folder = ""): Row[] {
  const prefix = folder && `${folder}/`;
  const depth = foldersOf(prefix).length;
  const groups = Map.groupBy(files, (file) => file.slice(0, file.indexOf("/", prefix.length) + 1 || undefined));
  const all = [...groups.keys()].sort((one, other) => Number(other.endsWith("/")) - Number(one.endsWith("/")));
  const leadsToCurrent = (key: string) => key === current || (key.endsWith("/") && current.startsWith(key));
  const keys = whole.has(folder) ? all : all.filter((key, index) => index < MOST_IN_A_FOLDER || leadsToCurrent(key));
  const rows = keys.flatMap((key): Row[] => {
    const path = key.replace(/\/$/, "");
    const row: Row = { kind: path === key ? "file" : "folder", path, label: path.slice(prefix.length), depth };
    const isOpen = row.kind === "folder" && expanded.has(path);
    return isOpen ? [row, ...rowsOf(groups.get(key)!, expanded, whole, current, path)] : [row];
  });
  const rest = all.length - keys.length;
  return rest
    ? [...rows, { kind: "more", path: folder, label: `Show ${rest.toLocaleString("en")} more`, depth }]
    : rows;
}

/** The files whose paths hold every word of `query`: an exact match first, then those whose own name holds them. */
export function matching(files: Iterable<string>, query: string): string[] {
  const fold = (text: string) => text.normalize().toLowerCase();
  const words = fold(query).split(/\s+/);
  const holds = (text: string) => words.every((word) => fold(text).includes(word));
  const rank = (file: string) => (file === query.trim() ? 0 : holds(file.slice(file.lastIndexOf("/") + 1)) ? 1 : 2);
  const ranked = Map.groupBy([...new Set(files)].filter(holds), rank);
  return [0, 1, 2].flatMap((place) => ranked.get(place as 0 | 1 | 2) ?? []);
}
