import type { Routes } from "./routes";

export type Body<Name extends keyof Routes> = Routes[Name]["body"];
export type Reply<Name extends keyof Routes> = Routes[Name]["reply"];

/** The routes that change a file, and may return notes to show. */
export type Action =
  | "process"
  | "instruct"
  | "answer"
  | "answer/entry"
  | "clean"
  | "append"
  | "apply"
  | "decide"
  | "settle"
  | "undo"
  | "redo";

/** Save the typing, call a route for the open file or an entry, and show what came of it. */
export type Act = <Name extends Action>(route: Name, body: Omit<Body<Name>, "file">) => Promise<void>;

/** The server refused a request, or with `unreachable`, never took it. The message is fit to show. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly unreachable = false,
  ) {
    super(message);
  }
}

// Browsers let only a small request outlive its page.
const LARGEST_LAST_WORD = 16_000;

/** Call the function that the server has at `name`, with `body` as its arguments. */
export async function call<Name extends keyof Routes>(name: Name, body: Body<Name>): Promise<Reply<Name>> {
  const json = JSON.stringify(body);
  let response: Response, text: string;
  try {
    response = await fetch(`api/${name}`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: json,
      keepalive: json.length < LARGEST_LAST_WORD,
      // Under the page's own policy, some browsers would send "Origin: null".
      referrerPolicy: "strict-origin",
    });
    text = await response.text();
  } catch {
    throw new ApiError("docedit is not answering. It may have been stopped in its terminal.", true);
  }
  if (response.status === 403) throw new ApiError(text, true);
  if (response.headers.get("content-type") !== "application/json") {
    throw new ApiError(`docedit failed with status ${response.status}. Its terminal has the details.`);
  }
  if (!response.ok) throw new ApiError(JSON.parse(text).error);
  return JSON.parse(text);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
