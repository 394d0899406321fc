// Starts `docedit lsp`, and adds the commands that need VS Code's own interface. All editing is the server's.

import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { commands, type ExtensionContext, type TextEditor, window, workspace } from "vscode";
import { ExecuteCommandRequest, LanguageClient } from "vscode-languageclient/node";

const LANGUAGES = ["markdown", "mdx", "quarto", "rmd"];
let client: LanguageClient | undefined;
let starting = Promise.resolve();

export function activate(context: ExtensionContext): Promise<void> {
  const log = window.createOutputChannel("docedit");
  const files = workspace.createFileSystemWatcher("**/*.{md,markdown,mdx,qmd,rmd}");

  async function start(): Promise<void> {
    await deactivate();
    const command = findProgram();
    if (!command) return void reportMissing();
    const model = setting<string>("model");
    const args = ["lsp", ...(model ? [`--model=${model}`] : []), ...(setting("processOnSave") ? ["--on-save"] : [])];
    client = new LanguageClient(
      "docedit",
      { command, args },
      {
        documentSelector: LANGUAGES.flatMap((language) => ["file", "untitled"].map((scheme) => ({ language, scheme }))),
        outputChannel: log,
        synchronize: { fileEvents: files },
      },
    );
    // The client shows a failure itself.
    await client.start().catch(() => undefined);
  }

  const restart = () => (starting = starting.then(start));
  context.subscriptions.push(
    log,
    files,
    commands.registerCommand("docedit.editor.restart", restart),
    commands.registerCommand("docedit.editor.instruct", () => inEditor(instruct)),
    ...["process", "suggest", "undo", "cancel"].map((name) =>
      commands.registerCommand(`docedit.editor.${name}`, () => inEditor((editor) => send(name, editor))),
    ),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("docedit") && restart()),
  );
  return restart();
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) await client.stop().catch(() => undefined);
  client = undefined;
}

/** Only the user's own value counts: a workspace may be a stranger's clone. */
function setting<Value>(name: string): Value | undefined {
  return workspace.getConfiguration("docedit").inspect<Value>(name)?.globalValue;
}

/** Never by a relative path, which would lead into the workspace. */
function findProgram(): string | undefined {
  const name = process.platform === "win32" ? "docedit.exe" : "docedit";
  const folders = [...(process.env.PATH ?? "").split(delimiter), join(homedir(), ".local", "bin")];
  const named = setting<string>("path")?.replace(/^~(?=[/\\])/, homedir());
  return (named ? [named] : folders.map((folder) => join(folder, name))).filter(isAbsolute).find(isProgram);
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

async function reportMissing(): Promise<void> {
  const message = "docedit was not found. Install it, or give its full path in the user setting docedit.path.";
  if (await window.showErrorMessage(message, "Open Settings")) {
    await commands.executeCommand("workbench.action.openSettings", "docedit.path");
  }
}

async function inEditor(command: (editor: TextEditor) => Promise<void>): Promise<void> {
  await starting;
  const editor = window.activeTextEditor;
  if (!client?.isRunning()) void reportMissing();
  else if (!editor || !LANGUAGES.includes(editor.document.languageId)) {
    void window.showInformationMessage("docedit works on Markdown. Open a Markdown file first.");
  } else await command(editor);
}

async function instruct(editor: TextEditor): Promise<void> {
  const { selection } = editor;
  const quote = editor.document.getText(selection).replaceAll("\r\n", "\n");
  const prompt = `What should be done with the ${quote ? "selection" : "document"}?`;
  const instruction = await window.showInputBox({ title: "docedit", prompt });
  if (!instruction?.trim()) return;
  const place = quote ? { range: client?.code2ProtocolConverter.asRange(selection), quote } : {};
  await send("process", editor, { instruction, ...place });
}

async function send(name: string, { document }: TextEditor, options: object = {}): Promise<void> {
  const params = { command: `docedit.${name}`, arguments: [document.uri.toString(), { ...options, wait: false }] };
  await client?.sendRequest(ExecuteCommandRequest.type, params);
}
