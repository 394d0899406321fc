import { call } from "../api";
import { askFor, toast } from "../controls";
import type { DocumentController } from "../document-controller";

const HELP = "Links to it follow, in all the project's pages.";

/** A page, an image or a folder; by default the open page. */
export async function move(controller: DocumentController, source = controller.file?.name): Promise<void> {
  if (!source) throw new Error("Open a file first, or choose one in the tree.");
  const help = `${HELP} So do the site's navigation and redirects. End with a slash to move it into a folder.`;
  const question = { title: `Move ${source}`, label: "New path in the project", verb: "Move", value: source, help };
  const name = controller.file?.name ?? null;
  const moved = await askFor(question, async (to) => {
    if (name) await controller.savedFile();
    return call("move", { source, to, open_file: name });
  });
  if (!moved) return;
  if (name && moved.file) await controller.followMove(name, moved.file);
  if (moved.entry) await controller.review.open(moved.entry);
  else toast(moved.notes.join("\n"));
}

export async function renameHeading(controller: DocumentController): Promise<void> {
  // The dialog waits for the server, and keys that come before it must not be typed into the text.
  const [line, old] = await controller.holdingKeys(async () => {
    const { name, view } = await controller.savedFile();
    return call("heading", { file: name, line: view.state.doc.lineAt(view.state.selection.main.head).number });
  });
  const question = { title: "Rename the heading", label: "Heading", verb: "Rename", value: old, help: HELP };
  const notes = await askFor(question, async (title) =>
    call("heading/rename", { file: (await controller.savedFile()).name, line, old, title }),
  );
  await controller.catchUp();
  if (notes) toast(notes.join("\n"));
}
