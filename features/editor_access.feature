Feature: The editor page can be used without a mouse, and by assistive technology

  Background:
    Given a file "docs/spec.md":
      """
      # Kiosk

      It scans the lable in 30 seconds. /@puffin: fix the typos @/

      > [!TIP]
      > A {~~card~>ticket~~}{>>new rule<<} and [a link](none.md).

      Dogs wait. /@puffin: say where
      Q: Which door?
      A:
      @/

      ```
      code
      ```
      """
    And the model replies:
      """
      {"changes": [{"op": "replace", "file": "docs/spec.md", "find": "lable in 30 seconds", "content": "label"}]}
      """

  Scenario Outline: axe-core finds nothing serious in any view
    Given a window <width> pixels wide
    And my system's theme is <theme>
    And I have opened the editor with `docedit edit docs/spec.md`
    Then axe-core finds nothing serious in any view

    Examples:
      | width | theme |
      | 1280  | light |
      | 1280  | dark  |
      | 400   | light |
      | 400   | dark  |

  Scenario: Tab reaches every control, and the text is no trap
    Given I have opened the editor with `docedit edit docs/spec.md`
    When I press the keys "Control+Enter"
    And the page shows "1 change to review"
    Then Tab reaches every control
