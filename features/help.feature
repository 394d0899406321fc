Feature: Finding the command that I need

  Scenario Outline: The help lists the commands by task, with the everyday ones first
    When I run `<command> --help`
    Then the help's first commands are "<everyday>", under "Everyday"
    And the output says "<heading>:"

    Examples:
      | command        | everyday                         | heading         |
      | docedit        | process, answer, edit, ask, undo | Checks          |
      | docedit memory | add, list, search, save, forget  | Import sessions |
