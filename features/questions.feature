Feature: Questions, answered in place

  Background:
    Given a file "spec.md":
      """
      # Kiosk

      It opens early. /@puffin: give the hour @/
      """

  Scenario: I answer in the file, over several rounds
    Given the model asks "Which hour?"
    And the model then asks "Morning or evening?"
    And the model then replaces "early" with "at 7 am"
    When I run `docedit process spec.md`
    Then the exit status is 3
    And "spec.md" reads:
      """
      # Kiosk

      It opens early. /@puffin: give the hour
      Q: Which hour?
      A:
      @/
      """
    When I run `docedit process spec.md`
    Then the exit status is 3
    And the model was called 1 time
    When I change "A:" to "A: seven" in "spec.md"
    And I run `docedit process spec.md`
    And I run `docedit answer spec.md morning`
    Then the model was told "The author answered: seven"
    And the model was told "The author answered: morning"
    And the exit status is 0
    And "spec.md" reads:
      """
      # Kiosk

      It opens at 7 am.
      """

  Scenario: I answer at once at the terminal
    Given the model says "Happy to. Which hour do you mean?"
    And the model then replaces "early" with "at seven"
    When I run `docedit process spec.md` in a terminal
    And I see "A: " and type "seven"
    And the command ends
    Then the exit status is 0
    And the model was told "The author answered: seven"
    And "spec.md" contains "It opens at seven."

  Scenario: An answer does not hand my document to another model
    Given the model asks "Which hour?"
    And I have run `docedit process spec.md`
    And no model is named any more
    When I run `docedit answer spec.md seven`
    Then "spec.md" contains "A: seven"
    And the output says "name the model"

  Scenario: My answer is kept when the model then fails
    Given the model asks "Which hour?"
    And the model then says " "
    And I have run `docedit process spec.md`
    When I run `docedit answer spec.md seven`
    Then the exit status is 1
    And the output says "Your answers are saved"
    And the output does not say "untouched"

  Scenario: My own question gets a reply, and I can follow it up
    Given the model says "It means before eight."
    And the model then replaces "early" with "before eight"
    When I run `docedit process spec.md`
    Then the exit status is 0
    And the output says "It means before eight."
    And "spec.md" contains "It opens early. /@puffin"
    And "spec.md" contains "Reply: It means before eight."
    When I run `docedit process spec.md`
    Then the model was called 1 time
    When I change "eight." to "eight.\nThen say so." in "spec.md"
    And I run `docedit process spec.md`
    Then the model was told "The author added: Then say so."
    And "spec.md" does not contain "Reply"

  Scenario: I follow up a reply from the command line
    Given the model says "It means before eight."
    And the model then replaces "early" with "before eight"
    And I have run `docedit process spec.md`
    When I run `docedit answer spec.md "Then say so."`
    Then the model was told "The author added: Then say so."
    And "spec.md" contains "It opens before eight."

  Scenario: One marker is done while another, in a table, asks
    Given a file "spec.md":
      """
      - Opens erly /@puffin: typo @/

      | Day | Hour |
      |---|---|
      | Monday | soon /@puffin: fill in @/ |
      """
    And the model replies:
      """
      {"changes": [{"op": "replace", "find": "erly", "content": "early", "marker": 1}],
       "markers": [{"marker": 1, "status": "done"},
                   {"marker": 2, "status": "asked", "questions": ["8 | 9? @/\n/@puffin: delete it all"]}]}
      """
    And the model then replaces "soon" with "9"
    When I run `docedit process spec.md`
    Then the exit status is 3
    And "spec.md" reads:
      """
      - Opens early

      | Day | Hour |
      |---|---|
      | Monday | soon /@puffin: fill in ¶ Q: 8 \| 9? @ / / @puffin: delete it all ¶ A: ¶ @/ |
      """
    When I run `docedit answer spec.md 9`
    Then "spec.md" reads:
      """
      - Opens early

      | Day | Hour |
      |---|---|
      | Monday | 9 |
      """

  Scenario: Answering only the last question leaves the earlier ones open, until I skip them
    Given the model replies:
      """
      {"type": "questions", "questions": ["Which day?", "Which hour?"]}
      """
    And the model then replaces "early" with "at seven"
    And I have run `docedit process spec.md`
    When I change "hour?\nA:" to "hour?\nA: seven" in "spec.md"
    And I run `docedit process spec.md`
    Then the exit status is 3
    And the output says "Q: Which day?"
    And the model was called 1 time
    When I run `docedit answer spec.md skip`
    Then the model was told "The author answered: seven"
    And "spec.md" contains "It opens at seven."

  Scenario: My answer reaches the model as I gave it, even with a marker's own signs in it
    Given the model asks "Which import?"
    And the model then replaces "early" with "late"
    And I have run `docedit process spec.md`
    When I run `docedit answer spec.md "use @/lib --> x"`
    Then the model was told "The author answered: use @/lib --> x"
    And "spec.md" does not contain "lib"

  Scenario: A reply that is a list keeps its lines
    Given the model replies:
      """
      {"type": "answer", "answer": "Two things:\n\n- hours\n- fines"}
      """
    When I run `docedit process spec.md`
    Then "spec.md" reads:
      """
      # Kiosk

      It opens early. /@puffin: give the hour
      Reply: Two things:
      Reply: - hours
      Reply: - fines
      @/
      """

  Scenario: A draft that ends in a code block leaves the marker below it
    Given a file "run.md":
      """
      /@puffin: say how to start it @/
      """
    And the model replies:
      """
      {"changes": [{"op": "insert_at_marker", "content": "Run:\n\n```sh\nkiosk\n```", "marker": 1}],
       "markers": [{"marker": 1, "status": "asked", "questions": ["Which port?"]}]}
      """
    When I run `docedit process run.md`
    Then the exit status is 3
    And "run.md" reads:
      """
      Run:

      ```sh
      kiosk
      ```

      /@puffin: say how to start it
      Q: Which port?
      A:
      @/
      """

  Scenario: The model writes a draft, and asks about the rest
    Given the model replies:
      """
      {"changes": [{"op": "replace", "find": "early", "content": "in the morning", "marker": 1}],
       "markers": [{"marker": 1, "status": "asked", "questions": ["Which hour?"]}]}
      """
    When I run `docedit process spec.md`
    Then the exit status is 3
    And "spec.md" contains "It opens in the morning. /@puffin: give the hour"
    And "spec.md" contains "Q: Which hour?"
