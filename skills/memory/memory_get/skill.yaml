name: memory_get
description: Show what the bot remembers about you
when: someone asks what is kept about them, or for a note that they left
examples:
  - what do you remember about me?
  - { text: what did I tell you about the staging host, args: { about: staging host } }
  - { text: "what do you remember about the backups?", args: { about: the backups } }
  - list my saved notes
  - show everything you have stored on me
  - { text: do you recall which team I am in, args: { about: team } }
  - what have you stored about me
  - show my saved notes
  - do you recall what I told you about the staging host
  - list everything in your memory of me
  - 你都记得我什么
cases:
  - which facts about me have you kept
  - what's in your memory for me
  - what have you learned about my preferences
  - tell me the notes I asked you to keep
  - did I ever mention my desk to you
  - 你记得关于我的什么
effect: pure
access: { memory: true }
