- id: docedit-markers
  name: No docedit markers left
  description: Fails while a Markdown file still holds a /@puffin marker.
  entry: docedit markers --check --
  language: python
  types: [markdown]
