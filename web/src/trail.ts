import { attempt } from "./controls";
import type { DocumentController } from "./document-controller";
import { reveal } from "./editor/marks";

export interface Place {
  file: string;
  /** From 1. Without it, the cursor is where it was last. */
  line?: number | null;
  /** Selected, if they stand in that line. */
  words?: string;
}

/** Go to a place. It is called before the place is known, so that the keys that follow are kept for that file. */
export type Visit = (place: Place | Promise<Place>) => Promise<void>;

/** The file that the tab's address names. */
export function fileInAddress(): string | null {
  return new URLSearchParams(location.hash.slice(1)).get("file");
}

/** Keeps the places that were visited in the browser's history, for Back, Forward and a reload. */
export class Trail {
  private moving = 0;

  constructor(private readonly controller: DocumentController) {
    addEventListener("popstate", ({ state }) => {
      const file = fileInAddress();
      if (file) void attempt(() => this.go({ file, line: state?.line }));
    });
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
        const { line, words = "" } = await known;
        const { doc, selection } = view.state;
        if (line && (words || line !== doc.lineAt(selection.main.head).number)) {
          const { from, text } = doc.line(Math.min(line, doc.lines));
          const column = text.indexOf(words);
          reveal(view, from + Math.max(column, 0), column < 0 ? 0 : words.length);
        }
        if (line) void this.controller.preview.goTo(line);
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

function address({ file }: Place): string {
  return `#${String(new URLSearchParams({ file })).replaceAll("%2F", "/")}`;
}
