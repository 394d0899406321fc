import { attempt } from "./controls";
import type { DocumentController } from "./document-controller";
import { reveal } from "./editor/marks";

export interface Place {
  file: string;
  /** From 1. Without it, the cursor is where it was last. */
  line?: number | null;
  column?: number;
  /** Selected where they stand nearest to that line, since the text may have changed. */
  words?: string;
}

/** Go to a place. It is called before the place is known, so that the keys that follow are kept for that file. */
export type Visit = (place: Place | Promise<Place>) => Promise<void>;

/** The file that the tab's address names. */
export function fileInAddress(): string | null {
  return new URLSearchParams(location.hash.slice(1)).get("file");
}

/** A file, at the line where a reload left it. */
export function resumed(file: string): Place {
  const last: Place | null = JSON.parse(sessionStorage.getItem("place") ?? "null");
  return last?.file === file ? last : { file };
}

/** Keeps the places that were visited in the browser's history, for Back, Forward and a reload. */
export class Trail {
  private moving = 0;

  constructor(private readonly controller: DocumentController) {
    addEventListener("popstate", ({ state }) => {
      const file = fileInAddress();
      if (file) void attempt(() => this.go({ file, line: state?.line }));
    });
    addEventListener("pagehide", () => sessionStorage.setItem("place", JSON.stringify(this.here())));
  }

  readonly visit: Visit = async (place) => {
    const left = this.here();
    if (left && !this.moving) history.replaceState(left, "", address(left));
    await this.go(place, (reached) => {
      const moved = left && (left.file !== reached.file || left.line !== reached.line);
      history[moved ? "pushState" : "replaceState"](reached, "", address(reached));
    });
  };

  /** For a file that was opened in the place of another, as by Save as. */
  keepAddress(): void {
    const here = this.here();
    if (here && !this.moving && here.file !== fileInAddress()) history.replaceState(here, "", address(here));
  }

  private async go(place: Place | Promise<Place>, arrived?: (place: Place) => void): Promise<void> {
    const known = Promise.resolve(place);
    this.moving++;
    try {
      const name = known.then(({ file }) => file);
      await this.controller.open(name, false, async ({ view }) => {
        const { line, column, words = "" } = await known;
        const { doc, selection } = view.state;
        if (line && (words || column || line !== doc.lineAt(selection.main.head).number)) {
          const { from, to } = doc.line(Math.min(line, doc.lines));
          const found = nearest(doc.toString(), words, from, to);
          reveal(view, found?.index ?? Math.min(from + (column ?? 1) - 1, to), found?.[0].length);
        }
        if (line) void this.controller.preview.goTo(this.here()!.line!);
        arrived?.(this.here()!);
      });
    } finally {
      this.moving--;
      this.keepAddress();
    }
  }

  private here(): Place | null {
    const { file } = this.controller;
    const state = file?.view.state;
    return file && state ? { file: file.name, line: state.doc.lineAt(state.selection.main.head).number } : null;
  }
}

/** Wrapping, letter case and emphasis do not count. */
function nearest(text: string, words: string, from: number, to: number): RegExpExecArray | undefined {
  const pattern = words.trim().replace(/[^\p{L}\p{N}\s]/gu, (sign) => `\\u{${sign.codePointAt(0)!.toString(16)}}`);
  if (!pattern) return undefined;
  const distance = ({ index }: RegExpExecArray) => Math.max(from - index, index - to, 0);
  const found = [...text.matchAll(new RegExp(pattern.replace(/\s+/g, "[\\s>*_`\\[\\]]+"), "giu"))];
  return found.sort((one, other) => distance(one) - distance(other))[0];
}

function address({ file }: Place): string {
  return `#${String(new URLSearchParams({ file })).replaceAll("%2F", "/")}`;
}
