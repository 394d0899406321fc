Feature: One instruction over several files

  Background:
    Given a file "docs/guide.md":
      """
      # Guide

      ## Setup

      Install the tool.

      ## Limits

      Uploads stop at ten files.
      """
    And a file "docs/faq.md":
      """
      # FAQ

      See [the limits](guide.md#limits).
      """

  Scenario: A page is split, its links follow, and one undo takes it back
    Given the model replies:
      """
      {"changes": [{"op": "move_section", "file": "docs/guide.md", "heading": "## Limits",
                    "to_file": "docs/limits.md", "anchor": ""}]}
      """
    When I run `docedit process --with docs -i "give the limits a page"`
    Then the output says "1 change in 3 files written"
    And the model was told "linked from: docs/faq.md"
    And "docs/limits.md" contains "# Limits"
    And "docs/faq.md" contains "(limits.md#limits)"
    When I run `docedit undo docs/faq.md`
    Then "docs/guide.md" is as I left it
    And "docs/faq.md" is as I left it
    And there is no file "docs/limits.md"

  Scenario: Without --with, a link that I break in another page is named
    Given the model replaces "## Limits" with "## Quotas"
    When I run `docedit process docs/guide.md -i "say quotas"`
    Then the output says "docs/faq.md:3 to guide.md#limits is not followed"
    And "docs/faq.md" is as I left it

  Scenario: A reply that reaches too far writes nothing, until I widen its reach
    Given the model replies:
      """
      {"changes": [{"op": "replace", "find": "ten", "content": "nine"},
                   {"op": "create_file", "file": "NEWS.md", "content": "Nine files now.\n"}]}
      """
    When I run `docedit process docs/guide.md --with docs -i "lower the limit"`
    Then the exit status is 1
    And the output says "NEWS.md is outside --with (docs)"
    And "docs/guide.md" is as I left it
    When I run the command that it suggests with "--with ."
    Then "NEWS.md" contains "Nine files now."

  Scenario: I am asked before a file is deleted
    Given the model replies:
      """
      {"changes": [{"op": "delete_file", "file": "docs/faq.md"}]}
      """
    When I run `docedit process --with docs -i "drop the FAQ"` in a terminal
    And I see "Delete docs/faq.md, and write this edit?" and type "n"
    And the command ends
    Then "docs/faq.md" is as I left it
    When I run `docedit process --with docs -i "drop the FAQ"`
    Then the output says "Deleted: docs/faq.md"
    And there is no file "docs/faq.md"

  Scenario: A large edit says first what is left to me, and sums up the rest
    Given 70 more pages in "docs"
    And a file "build.py":
      """
      HELP = "docs/guide.md"
      """
    When I run `docedit move docs manual`
    Then the output says "build.py:1" before "72 pages moved"
    And the output does not say "moves to"
    And the output says "To see every change, and the whole diff: docedit show 1"
    When I run `docedit show 1`
    Then the output says "docs/page-69.md moves to manual/page-69.md"
    When I run `docedit undo manual`
    Then the output does not say "moves to"
    And the output says "docedit show 2"

  Scenario: A page whose text goes into another is called merged
    Given a file "docs/proxy.md":
      """
      # Proxies

      Set the proxy before you start the client.
      """
    And the model replies:
      """
      {"changes": [{"op": "append", "file": "docs/faq.md", "content": "Set the proxy before you start the client."},
                   {"op": "delete_file", "file": "docs/proxy.md"}]}
      """
    When I run `docedit process --with docs -i "merge the page on proxies into the FAQ"`
    Then the output says "1 page merged"
    And the output says "Deleted: docs/proxy.md, merged into docs/faq.md"
    And the output says "Also sent: docs/guide.md"

  Scenario: A large run says once which files it sends
    Given 30 more pages in "docs"
    And a file "docs/long.md" of 500,000 characters on uploads
    And the model replies:
      """
      {"concerns": "some", "terms": ["upload"]}
      """
    When I run `docedit process --with docs -i "allow nine files" --token-cap 5000`
    Then the output says "Sending 2 of 33 files" once

  Scenario: A review shows each change with the links that follow it
    Given the model replaces "## Limits" with "## Quotas"
    When I run `docedit process docs/guide.md --with docs -i "say quotas" --review` in a terminal
    And I see "Links follow in docs/faq.md"
    And I see "[a]ccept" and type "a"
    And the command ends
    Then "docs/faq.md" contains "#quotas"

  Scenario: A code diff goes in, and a patch comes out
    Given the model replies:
      """
      {"changes": [{"op": "replace", "file": "docs/guide.md", "find": "ten", "content": "nine"}]}
      """
    And 30 more pages in "docs"
    When I pipe "-LIMIT = 10\n+LIMIT = 9\n" through `docedit process --with docs -c - -i "update the docs" --all-files --patch`
    Then the model was told "+LIMIT = 9"
    And standard output is exactly "diff --git a/docs/guide.md b/docs/guide.md\n--- a/docs/guide.md\n+++ b/docs/guide.md\n@@ -6,4 +6,4 @@\n \n ## Limits\n \n-Uploads stop at ten files.\n+Uploads stop at nine files.\n"
    And "docs/guide.md" is as I left it
    And there is no file ".docedit"

  Scenario: In a large folder, only the files that are concerned are sent
    Given 30 more pages in "docs"
    And the model replies:
      """
      {"concerns": "some", "terms": ["upload"]}
      """
    And the model then replaces "ten" with "nine"
    When I run `docedit process docs -i "allow nine files"`
    Then the model was called 2 times
    And the output says "Sending 1 of 32 files, and passing over 31: they hold none of "upload""
    And the output says "32 files: 1 done, 31 passed over"

  Scenario: A program still gets an outcome for each file that is passed over
    Given 30 more pages in "docs"
    And the model replies:
      """
      {"concerns": "some", "terms": ["upload"]}
      """
    When I run `docedit process docs -i "allow nine files" --json`
    Then the output says "{"file": "docs/page-7.md", "status": "nothing to do""

  Scenario: I am asked before a costly run, and a cap stops one
    Given 30 more pages in "docs"
    And the model says "Nothing to correct."
    When I run `docedit process docs -i proofread` in a terminal
    And I see "This will take about 32 calls"
    And I see "Go on?" and type "n"
    And the command ends
    Then the model was called 0 times
    When I run `docedit process docs -i proofread --token-cap 1000`
    Then the exit status is 1
    And the output says "This will take about 32 calls"
    And the output says "stopped at its cap of 1,000 tokens"
    And the model was called 0 times

  Scenario: A citation that fails its check is marked
    Given the model replies:
      """
      {"found": true, "answer": "Ten (docs/guide.md:9), or five (docs/faq.md:3).",
       "citations": [{"file": "docs/guide.md", "line": 9, "quote": "stop at ten files"},
                     {"file": "docs/faq.md", "line": 3, "quote": "five files"}]}
      """
    When I run `docedit ask "How many files?" docs`
    Then the exit status is 0
    And the model was told "9|Uploads stop at ten files."
    And the output says "Ten (docs/guide.md:9), or five (docs/faq.md:3 [unverified])."
    And the output says "[unverified: the quote is not in that file]"
    And there is no file ".docedit"
