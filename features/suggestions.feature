Feature: Changes left as suggestions

  Background:
    Given a file "spec.md":
      """
      It boils in 90 seconds, as a rule. /@puffin: tighten @/

      The lid is tin.
      """

  Scenario: I get suggestions, a colleague takes one, and I take that back
    Given the model replies:
      """
      {"summary": ["Filler", "Wrong metal"],
       "changes": [{"op": "delete", "find": ", as a rule"}, {"op": "replace", "find": "tin", "content": "steel"}]}
      """
    When I run `docedit process spec.md --suggest`
    Then "spec.md" contains "The lid is {~~tin~>steel~~}{>>Wrong metal<<}."
    When I run `docedit suggestions . --check`
    Then the exit status is 1
    And the output says "spec.md:3: 3. substitution"
    When I run `docedit accept spec.md 3`
    And I run `docedit reject . --all`
    Then "spec.md" reads:
      """
      It boils in 90 seconds, as a rule. /@puffin: tighten @/

      The lid is steel.
      """
    When I run `docedit undo spec.md`
    Then "spec.md" contains "{--, as a rule--}"

  Scenario: A page that cannot be read is named
    Given a file "deep.md":
      """
      >>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>> {++x++}
      """
    When I run `docedit suggestions .`
    Then the output says "deep.md: Lists, quotes and other containers nest"

  Scenario: I go through suggestions that were typed by hand, one by one
    Given a file "notes.md":
      """
      A {++big ++}pot {--and pan --}is {~~old~>new~~}.
      """
    When I run `docedit accept notes.md` in a terminal
    And I see "1. insertion" and type "a"
    And I see "2. deletion" and type "r"
    And I see "3. substitution" and type "s"
    And the command ends
    Then "notes.md" reads:
      """
      A big pot and pan is {~~old~>new~~}.
      """

  Scenario: A review leaves a comment, and the next run sees my answer to it
    Given the model replies:
      """
      {"changes": [{"op": "comment", "find": "tin", "content": "Does it rust?"}]}
      """
    And I have run `docedit process spec.md`
    And I change "<<}" to "<<} /@puffin: it does, say so @/" in "spec.md"
    And the model then replaces "{==tin==}{>>Does it rust?<<}" with "tin, which rusts"
    When I run `docedit process spec.md`
    Then the model was told "{==tin==}{>>Does it rust?<<} /@puffin: it does, say so @/"
    And "spec.md" contains "The lid is tin, which rusts."

  Scenario: A suggestion in a code block stands at its line
    Given a file "run.md":
      """
      Start it: /@puffin: the port is 8080 now @/

      ```sh
      kettle serve --port 80
      ```
      """
    And the model replies:
      """
      {"changes": [{"op": "replace", "find": "--port 80", "content": "--port 8080", "reason": "New port"}]}
      """
    When I run `docedit process run.md --suggest`
    Then "run.md" contains "kettle serve --port {~~80~>8080~~}{>>New port (in code)"
    When I run `docedit accept run.md --all`
    Then "run.md" reads:
      """
      Start it:

      ```sh
      kettle serve --port 8080
      ```
      """

  Scenario: Code in HTML is no suggestion, and another tool's notes stay out of my prose
    Given a file "notes.md":
      """
      <pre>
      for (;; {++i; x}) y {j++}
      </pre>

      It is {++{"author":"Kim","time":1}@@green++} and {++very {>>too much?<<}big++}. Use {--force}.
      """
    When I run `docedit accept notes.md --all`
    Then "notes.md" reads:
      """
      <pre>
      for (;; {++i; x}) y {j++}
      </pre>

      It is green and very big. Use {--force}.
      """

  Scenario: A suggestion in locked text stays open
    Given a file "notes.md":
      """
      A {++big ++}pot.

      <!-- docedit: lock -->
      The fee is {~~5~>9~~} euros.
      <!-- docedit: unlock -->
      """
    When I run `docedit accept notes.md --all`
    Then the output says "it would change locked text"
    And "notes.md" contains "A big pot."
    And "notes.md" contains "{~~5~>9~~}"
    When I run `docedit accept notes.md 1`
    Then the exit status is 1

  Scenario: A renamed heading and the link that follows it are one suggestion
    Given a file "notes.md":
      """
      ## Topic old

      See [it](#topic-old).
      """
    And the model replaces "Topic old" with "Topic new"
    And I have run `docedit process notes.md -i rename --suggest`
    When I run `docedit reject notes.md 1`
    Then "notes.md" is as I left it

  Scenario: Accepting a link that leads nowhere is warned of
    Given a file "notes.md":
      """
      ## Topic

      See {++[it](gone.md) and ++}[this]({~~#topic~>#zip~~}).
      """
    When I run `docedit accept notes.md --all`
    Then the output says "A link to gone.md leads nowhere"
    And the output says "A link to #zip leads nowhere"
