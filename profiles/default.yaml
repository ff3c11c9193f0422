# yaml-language-server: $schema=../schemas/profile.schema.json
# The profile that `kitbag install` uses when no --profile is given.

# What a bare `kitbag install` sets up.
installers:
  - codex

# Folders of skills/ and rules/, relative to the kit.
sources:
  - from: templates
    # Also publish its rules, which the agent then reads in every conversation.
    rule: true

# Sync at the start of every session, and say when something is wrong. Claude can also have guard and nudge.
# hooks: [session-start]

# Your folder of Markdown notes, for the brain-search and brain-capture skills.
# vault: ~/notes
