import { call } from "../api";
import { askFor, toast } from "../controls";
import type { DocumentController } from "../document-controller";

const HELP = "Links to it follow, in all the project's pages.";

export async function movePage(controller: DocumentController): Promise<void> {
  const value = controller.file?.name;
  if (!value) throw new Error("Open a file first.");
  const question = {
    title: "Move or rename this page",
    label: "New path in the project",
    verb: "Move",
    value,
    help: HELP,
  };
  const moved = await askFor(question, async (to) => call("move", { file: (await controller.savedFile()).name, to }));
  if (!moved) return;
  await controller.followMove(value, moved.file);
  toast(moved.notes.join("\n"));
}

export async function renameHeading(controller: DocumentController): Promise<void> {
  // The dialog waits for the server, and keys that come before it must not be typed into the text.
  const heading = await controller.holdingKeys(async () => {
    const { name, view } = await controller.savedFile();
    return call("heading", { file: name, line: view.state.doc.lineAt(view.state.selection.main.head).number });
  });
  const question = { title: "Rename the heading", label: "Heading", verb: "Rename", value: heading.title, help: HELP };
  const notes = await askFor(question, async (title) =>
    call("heading/rename", { file: (await controller.savedFile()).name, heading, title }),
  );
  await controller.catchUp();
  if (notes) toast(notes.join("\n"));
}
