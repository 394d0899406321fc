import DOMPurify from "dompurify";
import { h } from "../dom";
import type { Chunk, Request } from "./worker";

// No class, id or style, with which text could pass for the page's own controls, and no tag that loads but <img>.
const ALLOWED_TAGS = `a abbr b blockquote br caption code dd del details div dl dt em h1 h2 h3 h4 h5 h6 hr i img ins kbd
  li mark ol p pre q s small span strong sub summary sup table tbody td tfoot th thead tr u ul`.split(/\s+/);
const ALLOWED_ATTR = "align alt colspan dir height href lang open rowspan src start title type width".split(" ");
// Stands for the project's root while a link is resolved. Nothing is ever asked of it.
const PROJECT = "https://project.invalid";

let worker: Worker | undefined;

export function parse(request: Request): Promise<Chunk[]> {
  worker ??= new Worker(new URL("./worker.ts", import.meta.url));
  const { port1, port2 } = new MessageChannel();
  worker.postMessage(request, [port2]);
  return new Promise((resolve) => (port1.onmessage = ({ data }) => resolve(data)));
}

/** Text from a model or a memory, as Markdown in which HTML stays text. `file` is what its links are relative to. */
export function markdown(text: string, file = ""): HTMLElement {
  const element = h("div", { class: "prose" }, text);
  void parse({ text, html: false, markers: [] }).then((chunks) =>
    element.replaceChildren(sanitised(chunks.map((chunk) => chunk.html).join(""), file)),
  );
  return element;
}

/** A link into the project gets `data-file` and `data-anchor`, for whoever shows it to follow. */
export function sanitised(html: string, file: string): DocumentFragment {
  // The fragment belongs to an inert document, so nothing loads before its addresses have been put right.
  const fragment = DOMPurify.sanitize(html, {
    ALLOWED_TAGS,
    ALLOWED_ATTR,
    ALLOW_DATA_ATTR: false,
    ALLOW_ARIA_ATTR: false,
    RETURN_DOM_FRAGMENT: true,
  })!;
  for (const image of fragment.querySelectorAll("img")) {
    const source = image.getAttribute("src") ?? "";
    const local = inProject(source, file);
    if (local) image.setAttribute("src", `api/image?${new URLSearchParams({ file: local.file })}`);
    else if (!source.startsWith("data:image/")) {
      image.replaceWith(
        h("span", { class: "withheld", title: source }, `${image.alt || "Image"} (remote, not loaded)`),
      );
    }
  }
  for (const link of fragment.querySelectorAll<HTMLAnchorElement>("a[href]")) {
    const local = inProject(link.getAttribute("href")!, file);
    if (local) Object.assign(link.dataset, local);
    Object.assign(link, local ? { href: "#" } : { target: "_blank", rel: "noopener noreferrer" });
  }
  return fragment;
}

function inProject(address: string, file: string): { file: string; anchor: string } | null {
  try {
    const url = new URL(address, `${PROJECT}/${file.split("/").map(encodeURIComponent).join("/")}`);
    if (url.origin !== PROJECT) return null;
    return { file: decodeURIComponent(url.pathname.slice(1)), anchor: decodeURIComponent(url.hash.slice(1)) };
  } catch {
    return null;
  }
}
