Feature: Listing and cleaning markers

  Background:
    Given a file "spec.md":
      """
      Write `/@puffin: an example @/` like so. /@puffin: shorten @/

      <!-- /@puffin: add a table
      of prices @/ -->

      The end.
      """

  Scenario: Live markers are listed, and fail a check
    When I run `docedit markers spec.md`
    Then the exit status is 0
    And the output says "spec.md:1: shorten"
    And the output says "spec.md:3: add a table of prices"
    And the output does not say "an example"
    When I run `docedit markers --check .`
    Then the exit status is 1

  Scenario: Markers in code count when I say so
    When I run `docedit markers spec.md --in-code`
    Then the output says "an example"

  Scenario: Cleaning leaves no trace, and can be undone
    When I run `docedit clean spec.md`
    Then "spec.md" reads:
      """
      Write `/@puffin: an example @/` like so.

      The end.
      """
    When I run `docedit markers --check spec.md`
    Then the exit status is 0
    When I run `docedit undo spec.md`
    Then "spec.md" is as I left it

  Scenario Outline: An unclosed marker is an error before any call
    Given the model says "Hello."
    And I change "The end." to "<marker>" in "spec.md"
    When I run `docedit process spec.md`
    Then the exit status is 1
    And the output says "line 6 is never closed. <advice>"
    And the model was called 0 times

    Examples:
      | marker                | advice            |
      | /@puffin: go on       | End it with `@/`  |
      | /@puffin: go on //    | It ends with `//` |
