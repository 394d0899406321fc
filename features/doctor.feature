Feature: Checking my model before I rely on it

  Scenario: A model that works
    Given the model replaces "reciept" with "receipt"
    When I run `docedit doctor`
    Then the exit status is 0
    And the output says "A typo was corrected"

  Scenario: I forgot the key
    When I run `docedit doctor --model anthropic:claude-sonnet-5-6`
    Then the exit status is 2
    And the output says "Set ANTHROPIC_API_KEY"

  Scenario: I say in my settings that my server takes no schema
    Given the model replaces "reciept" with "receipt"
    And my settings say `model_rejects = {"openai:" = ["schema"]}`
    When I run `docedit doctor`
    Then the exit status is 0
    And the output says "It only answers without the reply's JSON schema"
    And no request had a schema
