name: help
description: List what this bot can do for you
when: someone asks for help, or which skills and commands there are
examples:
  - what can you do?
  - which skills do you have
  - list your commands
  - how do I use this bot
  - show me what I can ask for
  - what are you able to do
  - list your skills
  - which commands are available
  - { text: what can you do with files, args: { topic: files } }
  - { text: which commands are there for mail, args: { topic: mail } }
  - 你会做什么
cases:
  - what are you able to help with
  - I'm new here, how does this work?
  - give me an overview of your features
  - what kinds of requests do you understand
  - is there a menu of things you support
  - remind me which abilities you've got
  - 你能做什么
  - was kannst du alles?
patterns:
  - "help[.!?]*"
  - 'help (?:with|on|about|for) (?<topic>[^\n]{1,60}?)[.!?]*'
  - 'help (?<topic>\S+?)[.!?]*'
  - ""
effect: pure
