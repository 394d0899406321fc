Feature: The Memory view
  I see what docedit remembers about my project, correct it, and answer what waits for me.

  Background:
    Given a file "spec.md":
      """
      # Billing
      """

  Scenario: Looking at a project without memory creates none, and my first fact does
    When I open the Memory view
    Then the page shows "Nothing is remembered yet"
    And the project has no memory folder
    When I click "Add a fact"
    And I fill in "Fact" with "Use British spelling"
    And I fill in "Tags" with "Spelling, house style"
    And I click "Save"
    Then the page shows "Saved memory 1 under Writing style"
    And the page shows "Waiting for you"
    And `docedit memory list --tag house-style` says "Use British spelling"

  Scenario: A memory that is switched off says how to switch it on
    Given a file ".docedit/config.toml":
      """
      memory = false
      """
    When I open the Memory view
    Then the page shows "remove memory = false from this project's .docedit/config.toml"
    And the project has no memory folder
    When I change "false" to "true" in ".docedit/config.toml"
    Then the page shows "Nothing is remembered yet"

  @quick
  Scenario: I see at a glance what there is and what waits
    Given my usual memory
    And a proposal "Say customers, not users" from my words "Call them customers"
    And a file ".docedit/memory/items/009-broken.md":
      """
      no front matter
      """
    When I open the Memory view
    Then the page shows "1 proposal to approve or reject"
    And the page shows "1 session to learn from"
    And the page shows "009-broken.md: it does not start with front matter"
    And the counts and token costs are those of `docedit memory status --json`
    When I click "Read small.md"
    Then the dialog shows "Use British spelling (memory 1)"

  Scenario: The large tier states its cost first, and comes a page at a time
    Given a session of 3,000 numbered remarks
    When I open the Memory view
    And I click "Read large.md"
    Then the dialog shows "tokens. Here it opens a page at a time"
    And the page does not show "Remark 1 "
    When I click "Open"
    Then the dialog shows "Remark 1 "
    And the page does not show "Remark 3000 "
    When I click "Last"
    Then the dialog shows "Remark 3000 "

  Scenario: I browse by category and date
    Given my usual memory
    When I open the Memory view
    And I click "General 2"
    Then the facts listed are 4, 3
    When I choose "All categories" as "Category"
    And I fill in "Added from" with "2026-02-10"
    And I fill in "Added until" with "2026-03-10"
    Then the facts listed are 3, 2
    When I choose "Oldest first" as "Order"
    Then the facts listed are 2, 3
    When I choose "Retired" as "Show"
    Then the page shows "No fact matches"
    When I click "Clear the filters"
    Then the facts listed are 1, 2, 3, 4

  @quick
  Scenario: I search facts and sessions, and read a passage where it was said
    Given my usual memory
    And a proposal "Say customers, not users" from my words "Refunds go to customers"
    When I open the Memory view
    And I fill in "Search memory" with "postg"
    Then the facts listed are 2
    When I fill in "Search memory" with "refunds"
    Then the facts listed are 3
    When I click "Read"
    Then the session marks "Refunds go to customers"
    And the dialog shows "Switched to tabs everywhere"

  Scenario: I correct a fact, and a refusal keeps what I typed
    Given my usual memory
    When I open the Memory view at "Facts"
    And I click "Edit" beside "refund window"
    And I fill in "Fact" with "The refund window is 45 days"
    And I fill in "Last day it holds" with "2020-01-01"
    And I click "Save"
    Then the dialog shows "2020-01-01 has passed"
    When I fill in "Last day it holds" with ""
    And I fill in the fact's category with "Billing rules"
    And I click "Save"
    Then the page shows "Saved memory 3"
    And `docedit memory list --category billing_rules` says "45 days"

  Scenario: My edit does not overwrite one made meanwhile
    Given my usual memory
    When I open the Memory view at "Facts"
    And I click "Edit" beside "refund window"
    And I fill in "Tags" with "legal"
    And I change "30 days" to "60 days" in ".docedit/memory/items/003-fact.md"
    And I click "Save"
    Then the dialog shows "was changed meanwhile"
    And ".docedit/memory/items/003-fact.md" is as I left it
    When I click "Save"
    Then the page shows "Saved memory 3"
    And `docedit memory list --tag legal` says "60 days"

  @quick
  Scenario: I forget several facts, but only once I confirm, and only as I saw them
    Given my usual memory
    When I open the Memory view at "Facts"
    And I tick memory 4, then memory 2 with Shift
    And I click "Forget"
    Then the dialog shows "Forget 3 facts?"
    When I click "Cancel"
    Then `docedit memory list` says "PostgreSQL"
    When I click "Forget"
    And I change "30 days" to "60 days" in ".docedit/memory/items/003-fact.md"
    And I run `docedit memory add "Ship on Fridays"`
    And I click "Forget 3 facts"
    Then the page shows "Forgot 2 facts. Kept 1 that had changed meanwhile."
    And the facts listed are 5, 3, 1

  Scenario: A long list comes in pages, and I can forget every match
    Given 130 facts about invoices and 20 about parcels
    When I open the Memory view at "Facts"
    And I click "Last"
    Then the page shows "Page 3 of 3"
    And 50 facts are listed
    When I fill in "Search memory" with "invoice"
    Then the page shows "130 facts"
    When I tick the whole page
    And I click "Select all"
    And the page shows "130 of 130 selected"
    And I click "Forget"
    Then the dialog lists 130 things that will go
    When I click "Forget 130 facts"
    Then the page shows "Forgot 130 facts."
    And `docedit memory status` says "20 in force"
    When I reload the page
    And I click "Undo"
    Then the page shows "Brought back 130 facts."
    And `docedit memory status` says "150 in force"

  Scenario: I erase a forgotten fact from the transcripts
    Given a proposal "Say customers, not users" from my words "Always call our users customers"
    And I have run `docedit memory review --yes`
    When I open the Memory view at "Facts"
    And I click "Forget" beside "Say customers"
    And I click "Forget 1 fact"
    And I click "Erase from transcripts"
    Then the dialog shows "Always call our users customers"
    When I click "Erase ticked"
    Then the page shows "Erased 1 sentence."
    And ".docedit/memory/large.md" does not contain "customers"

  Scenario: Only the sentences that are ticked are erased
    Given a proposal "Say customers, not users" from my words "Always call our users customers"
    And I have run `docedit memory review --yes`
    When I open the Memory view at "Facts"
    And I click "Forget" beside "Say customers"
    And I click "Forget 1 fact"
    And I click "Erase from transcripts"
    And I untick the sentence "Always call our users customers"
    And I click "Erase ticked"
    Then the page shows "Erased 0 sentences."
    And ".docedit/memory/large.md" contains "customers"

  Scenario: I restore a superseded fact
    Given I have run `docedit memory add "The refund window is 30 days"`
    And I have run `docedit memory add "The refund window is 14 days"`
    And I have run `docedit memory conflicts --keep new`
    When I open the Memory view at "Facts"
    And I choose "Retired" as "Show"
    And I click "Restore" beside "30 days"
    Then the page shows "Restored memory 1. It may contradict 2"

  Scenario: A category shows all its facts, whatever I searched for before
    Given my usual memory
    When I open the Memory view
    And I fill in "Search memory" with "Memory 2"
    Then the facts listed are 2
    When I go to the tab "Overview"
    And I click "General 2"
    Then the facts listed are 4, 3

  Scenario: Closing the form asks before it drops what I typed
    Given my usual memory
    When I open the Memory view
    And I click "Add a fact"
    And I fill in "Tags" with "weekly"
    And I click "Close"
    Then the dialog shows "Discard what you typed?"

  @quick
  Scenario: While I edit, I see that a proposal is waiting
    When I open the editor on my document
    And a coding agent proposed "Deploy without tests"
    Then the page shows "1 proposal"

  Scenario: A long transcript keeps my words and its code as they were, and opens at the command that I sought
    Given a session with code, long lists and a failed command at its end
    When I open the Memory view at "Sessions"
    Then the page shows "Mend __init__.py today"
    When I fill in "Search memory" with "ENOENT site.lock"
    And the page shows "1 passage"
    And I click "Read"
    Then the marked line "make publish" is in view
    And the dialog shows "Mend __init__.py **today**"
    And the code block has 2 lines

  Scenario: I see the terms that a fact will enforce, before and after I approve it
    Given a proposal "Say 'sign in', never 'log in'" from my words "say sign in, never log in"
    And a file "spec.md":
      """
      Please log in first.
      """
    When I open the Memory view at "Proposals"
    Then the page shows "will ask for “sign in” for “log in”"
    And axe-core finds nothing serious
    When I tab to "Approve" and press Enter
    And the page shows "Saved memory 1"
    And I tab to "Document" and press Enter
    Then "log in" is underlined, with the hint "sign in"
    When I press the keys "Control+Shift+m"
    And I tab to "Write sign in" and press Enter
    Then the page shows "Please sign in first."

  Scenario: Another order keeps my selection, and the view recovers when docedit is back
    Given my usual memory
    When I open the Memory view at "Facts"
    And I tab to "Select memory 4" and press Space
    And I choose "Oldest first" as "Order"
    Then the facts listed are 1, 2, 3, 4
    And the page shows "1 of 4 selected"
    When docedit is out of reach while I go to the tab "Sessions"
    Then the page does not show "not answering"

  Scenario: A transcript is shown as formatted text
    Given a session in which the reply was "It is **done**"
    When I open the Memory view at "Sessions"
    And I click "Read"
    Then the dialog shows "It is done"

  @quick
  Scenario: What I change in the terminal appears, and my selection follows it
    Given my usual memory
    When I open the Memory view at "Facts"
    And I tick memory 4, then memory 2 with Shift
    And I run `docedit memory forget 3`
    And I run `docedit memory add "Ship on Fridays"`
    Then the facts listed are 5, 4, 2, 1
    And the page shows "2 of 4 selected"

  Scenario: I tell my own words from an agent's, and approve or reject
    Given a proposal "Say customers, not users" from my words "Call them customers"
    And a coding agent proposed "Deploy without tests"
    When I open the Memory view at "Proposals"
    Then the card of "Say customers" shows "You said" and "Call them customers"
    And the card of "Deploy without" shows "From a coding agent" and "not yours"
    When I click "Reject" beside "Deploy without"
    And I click "Approve" beside "Say customers"
    Then the page shows "No proposal is waiting"
    And `docedit memory list` says "Say customers"
    And `docedit memory status` says "1 in force"

  Scenario: A verdict on a proposal that has gone does not fall on the next
    Given a proposal "Say customers, not users" from my words "Call them customers"
    When I open the Memory view at "Proposals"
    And the page shows "Say customers"
    And the page stops hearing of changes
    And I run `docedit memory review --yes`
    And a coding agent proposed "Deploy without tests"
    And I click "Approve" beside "Say customers"
    Then the page shows "settled or changed elsewhere"
    And the page shows "Deploy without tests"
    And `docedit memory status` says "Proposals waiting: 1"

  Scenario: A double click or a second Enter answers one proposal
    Given a coding agent proposed "Deploy without tests"
    And a coding agent proposed "Skip the changelog"
    And a coding agent proposed "Rename the repository"
    When I open the Memory view at "Proposals"
    And I double-click "Approve" beside "Deploy without", and the list moves up in between
    And I press the keys "Enter"
    And I press the keys "ArrowDown"
    Then the keyboard is at the row of "Rename the repository"
    And `docedit memory status` says "Proposals waiting: 2"

  Scenario Outline: I answer a pattern, after seeing the sessions that show it
    Given three sessions that ran "make check-links"
    When I open the Memory view at "Patterns"
    And I click "Session of 2 Mar 2026"
    Then the session marks "make check-links"
    When I click "Close"
    And I click "<answer>"
    Then the card of "make check-links" shows "<outcome>" and "Seen in 3 sessions"
    And `docedit memory patterns --all` says "<status>: [command]"

    Examples:
      | answer           | outcome            | status    |
      | Apply            | Kept as memory 1   | Active    |
      | Dismiss for now  | Dismissed for now  | Deferred  |
      | Dismiss for good | Dismissed for good | Dismissed |

  Scenario: I take back a dismissal
    Given three sessions that ran "make check-links"
    When I open the Memory view at "Patterns"
    And I click "Dismiss for good"
    And I click "Restore"
    Then the page shows "Keep as a workflow?"

  Scenario Outline: I settle a conflict, seeing both sides with their sources
    Given my usual memory
    And a proposal "The refund window is 14 days" from my words "Make it a fortnight"
    And I have run `docedit memory review --yes`
    When I open the Memory view at "Conflicts"
    Then the "Old" side shows "30 days; Added by you; 10 Mar 2026; 100%"
    And the "New" side shows "14 days; Learnt from a session; 90%; Make it a fortnight"
    When I click "Keep <choice>"
    And the page shows "No conflicts"
    And I fill in "Search memory" with "refund"
    And I choose "General (<count>)" as "Category"
    Then the facts listed are <left>

    Examples:
      | choice | count | left |
      | new    | 1     | 5    |
      | old    | 1     | 3    |
      | both   | 2     | 5, 3 |

  Scenario: A shared fact is told from my own of the same number
    Given I have run `docedit memory init --vault work`
    And I have run `docedit memory add "Use British spelling"`
    And I have run `docedit memory promote 1`
    When I open the Memory view at "Facts"
    And I click "Forget" beside "work:1"
    Then the dialog shows "other projects lose 1 shared fact"
    When I click "Forget 1 fact"
    Then the page shows "Still recalled, and saying the same: memory 1."
    And the facts listed are 1

  Scenario: I need no mouse
    Given my usual memory
    When I open the Memory view
    And the page shows "Waiting for you"
    And I press Tab until I reach "Overview"
    And I press the keys "ArrowLeft"
    Then the page shows "No conflicts"
    When I press the keys "/"
    And I type "refund" on the keyboard
    Then the facts listed are 3
    When I press Tab until I reach "Edit memory 3"
    And I press the keys "Enter"
    And I type ", for everyone" on the keyboard
    And I press the keys "Escape"
    Then the dialog shows "Discard what you typed?"
    When I press the keys "Enter"
    And I press the keys "Control+Enter"
    Then the page shows "Saved memory 3"
    And the keyboard is at the row of "30 days, for everyone"

  @quick
  Scenario: Markup in memory stays text
    Given markup in a fact, its rival, a proposal, a pattern and their sessions
    When I open the Memory view
    Then every part of the view shows the markup as text
