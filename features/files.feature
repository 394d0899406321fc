Feature: My file is safe
  Whatever happens, I have the old file or the new one, as I saved it.

  Background:
    Given the model replies:
      """
      {"changes": [{"op": "replace", "find": "one\ntwo", "content": "one\nand\ntwo"}]}
      """

  Scenario Outline: The way I saved the file survives
    Given "spec.md" holds the bytes "<before>"
    When I run `docedit process spec.md`
    Then "spec.md" holds the bytes "<after>"
    When I run `docedit undo spec.md`
    Then "spec.md" is as I left it

    Examples:
      | before                                       | after                              |
      | \xef\xbb\xbf/@puffin: a @/\x0d\x0aone\x0d\x0atwo\x0d\x0a | \xef\xbb\xbfone\x0d\x0aand\x0d\x0atwo\x0d\x0a  |
      | one\x0atwo\x0a\x0a/@PUFFIN: a @/             | one\x0aand\x0atwo                  |
      | x\x0aone\x0d\x0atwo\x0d\x0ay /@puffin: a @/\x0a      | x\x0aone\x0d\x0aand\x0d\x0atwo\x0d\x0ay\x0a    |

  Scenario: Links and the mode survive
    Given "real.md" holds the bytes "one\x0atwo /@puffin: a @/"
    And "real.md" has the mode 640, a hard link "hard.md" and a symbolic link "spec.md"
    When I run `docedit process spec.md`
    Then "hard.md" contains "and"
    And "real.md" still has the mode 640 and the symbolic link "spec.md"

  Scenario Outline: A file that cannot be edited costs no call
    Given a file "spec.md" that is <fault>
    When I run `docedit process spec.md`
    Then the exit status is 1
    And the output says "<message>"
    And the model was called 0 times

    Examples:
      | fault     | message        |
      | read-only | read-only      |
      | missing   | does not exist |
      | Latin-1   | not UTF-8      |
      | too large | 20 MB          |

  Scenario: Locked text never changes
    Given a file "spec.md":
      """
      /@puffin: add a line @/
      <!-- docedit:lock -->
      one
      two
      <!-- docedit:unlock -->
      """
    When I run `docedit process spec.md --force`
    Then the output says "docedit:lock"
    And "spec.md" is as I left it

  Scenario: A data file must still parse
    Given a file "data.yaml":
      """
      one: 1
      """
    And a file "reply.txt":
      """
      {"changes": [{"op": "replace", "find": "1", "content": "[1"}]}
      """
    When I run `docedit apply data.yaml reply.txt`
    Then the output says "no longer valid YAML"
    And "data.yaml" is as I left it
