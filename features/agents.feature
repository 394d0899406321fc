Feature: Coding agents use the same memory and merger
  As an author who also works with a coding agent
  I want it to know what I have settled, and to edit as safely as docedit does
  So that I say things once, and stay in charge of what is kept

  Scenario: An agent carries out a marker, and takes the edit back
    Given a file "spec.md":
      """
      The kiosk is red. /@puffin: make it blue @/
      """
    When my agent lists the markers
    Then my agent is told "make it blue"
    When my agent replaces "red" with "blue" in "spec.md"
    Then "spec.md" reads:
      """
      The kiosk is blue.
      """
    When I run `docedit log spec.md`
    Then the output says "make it blue"
    When my agent undoes its edit of "spec.md"
    Then "spec.md" is as I left it

  Scenario: An edit that does not fit is refused, with the reason
    Given a file "spec.md":
      """
      The kiosk is red. The till is red.
      """
    When my agent replaces "red" with "blue" in "spec.md"
    Then my agent is refused with "ambiguous"
    And "spec.md" is as I left it

  Scenario: An agent cannot edit my settings
    Given a file ".docedit/config.toml":
      """
      scope = "section"
      """
    When my agent replaces "section" with "document" in ".docedit/config.toml"
    Then my agent is refused with "hidden"
    And ".docedit/config.toml" is as I left it

  Scenario: What an agent proposes is kept only once I approve
    When my agent proposes "Receipts are printed on thermal paper"
    Then my agent is told "not remembered yet"
    When my agent recalls "ultra remember receipts on thermal paper"
    Then my agent is not told "thermal paper"
    When I run `docedit memory review`
    Then the output says "Proposed by a coding agent"
    And the output does not say "You said"
    And the output says "Receipts are printed on thermal paper"
    And the output says "agent"
    When I run `docedit memory review --yes`
    And my agent recalls "receipts"
    Then my agent is told "thermal paper"

  Scenario: Setup shows its changes and waits for my consent
    When I run `docedit setup claude-code`
    Then the exit status is 2
    And the output says "SessionStart"
    And the output says "ultra remember"
    And my home is as it was
    When I run `docedit setup claude-code` in a terminal
    And I see "Make these changes?" and type "n"
    And the command ends
    Then my home is as it was

  Scenario: Setup can be repeated, and removed without a trace
    When I run `docedit setup claude-code` in a terminal
    And I see "Make these changes?" and type "y"
    And the command ends
    And I run `docedit setup claude-code`
    Then the output says "Already set up"
    When I run `docedit setup claude-code --remove --yes`
    Then my home is as it was

  Scenario: A setting that is saved while I read the changes is kept
    When I run `docedit setup claude-code` in a terminal
    And I see "Make these changes?"
    And Claude Code saves a setting
    And I type "y"
    And the command ends
    Then that setting stands beside docedit's server

  Scenario: The next session starts with what the last ones left
    Given I have run `docedit memory init`
    And I have run `docedit memory add "Use British spelling"`
    And I have run `docedit setup claude-code --yes`
    When 3 Claude Code sessions end in which I said "Wire up the receipt printer"
    And a Claude Code session starts
    Then the output says "<!--MANIFEST"
    And the output says "Use British spelling"
    And the output says "Wire up the receipt printer"
    And the output says "docedit memory save"
    When my agent recalls "ultra remember the receipt printer"
    Then my agent is told "Wire up the receipt printer"

  Scenario: Capture is scheduled beside my own cron jobs
    Given my crontab holds "0 3 * * * backup"
    When I run `docedit memory schedule --scheduler cron`
    Then the output says "*/5 * * * *"
    And my crontab holds my job and 0 of docedit's
    When I run `docedit memory schedule --scheduler cron --yes`
    And I run `docedit memory schedule --scheduler cron --yes`
    Then my crontab holds my job and 1 of docedit's
    When I run `docedit memory schedule --scheduler cron --remove --yes`
    Then my crontab holds my job and 0 of docedit's
