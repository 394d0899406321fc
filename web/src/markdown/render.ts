import DOMPurify from "dompurify";
import { h } from "../dom";
import type { Chunk, Request } from "./chunks";
import { drawMath, drawTabs } from "./widgets";

// No class, id or style, with which text could pass for the page's own controls, and no tag that loads but <img>.
const ALLOWED_TAGS = `a abbr b blockquote br caption code dd del details div dl dt em h1 h2 h3 h4 h5 h6 hr i img ins kbd
  li mark ol p pre q s small span strong sub summary sup table tbody td tfoot th thead tr u ul`.split(/\s+/);
const ALLOWED_ATTR = "align alt colspan dir height href lang open rowspan src start title type width".split(" ");
// Stands for the project's root while a link is resolved. Nothing is ever asked of it.
const PROJECT = "https://project.invalid";

let worker: Worker | undefined;
let drawing = Promise.resolve();
let imageVersion = 0;

/** Load the project's images anew if they have changed. */
export function showImages(version: number): void {
  if (version === imageVersion) return;
  imageVersion = version;
  for (const image of document.querySelectorAll<HTMLImageElement>("img[data-image]")) load(image);
}

function load(image: HTMLImageElement): void {
  image.setAttribute("src", `api/image?${image.dataset.image}&v=${imageVersion}`);
}

export function parse(request: Request): Promise<Chunk[]> {
  worker ??= new Worker(new URL("./worker.ts", import.meta.url));
  const { port1, port2 } = new MessageChannel();
  worker.postMessage(request, [port2]);
  return new Promise((resolve) => (port1.onmessage = ({ data }) => resolve(data)));
}

/** Text from a model or a memory, as Markdown in which HTML stays text. `file` is what its links are relative to. */
export function markdown(text: string, file = ""): HTMLElement {
  const element = h("div", { class: "prose" }, text);
  const drawn = parse({ text, html: false, markers: [] }).then((chunks) =>
    element.replaceChildren(sanitised(chunks.map((chunk) => chunk.html).join(""), file)),
  );
  drawing = drawing.then(() => drawn);
  return element;
}

/** Settled once all such texts so far have their final height. */
export function allDrawn(): Promise<void> {
  return drawing;
}

/** A link into the project gets `data-address` and `data-source`, for whoever shows it to follow. */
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
    if (isLocal(source)) {
      // The server knows the site's rules for addresses.
      const kind = image.getAttribute("type") ?? "";
      image.dataset.image = String(new URLSearchParams({ file, address: source, kind }));
      load(image);
    } else if (!source.startsWith("data:image/")) {
      image.replaceWith(
        h("span", { class: "withheld", title: source }, `${image.alt || "Image"} (remote, not loaded)`),
      );
    }
  }
  for (const link of fragment.querySelectorAll<HTMLAnchorElement>("a[href], a[type]")) {
    const address = link.getAttribute("href");
    if (address !== null && !isLocal(address)) {
      Object.assign(link, { target: "_blank", rel: "noopener noreferrer" });
    } else {
      Object.assign(link.dataset, { address: address ?? link.title, source: file });
      link.href = "#";
    }
  }
  // A keyboard can scroll only what it can reach.
  for (const wide of fragment.querySelectorAll<HTMLElement>("pre, table")) wide.tabIndex = 0;
  drawTabs(fragment);
  // If the library cannot be loaded, the formulas stay as their source.
  drawMath(fragment).catch(() => {});
  return fragment;
}

function isLocal(address: string): boolean {
  return URL.canParse(address, PROJECT) && new URL(address, PROJECT).origin === PROJECT;
}
