- id: docedit-markers
  name: No docedit markers left
  description: Fails while a Markdown file still holds a /@puffin marker.
  entry: docedit markers --check --
  language: python
  files: (?i)\.(md|markdown|mdx|mdown|mkd|qmd|rmd)$
