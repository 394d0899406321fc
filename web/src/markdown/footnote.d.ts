declare module "markdown-it-footnote" {
  export default function footnotes(parser: unknown): void;
}
