name: help
description: List what this bot can do for you
when: someone asks for help, or which skills and commands there are
examples:
  - what can you do?
  - which skills do you have
  - list your commands
  - how do I use this bot
  - show me what I can ask for
patterns: ["help[.!?]*", ""]
effect: pure
