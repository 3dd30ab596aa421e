name: memory_forget
description: Erase what the bot remembers about you
when: someone wants a note, or all that is kept about them, erased
examples:
  - { text: forget everything about me, args: { what: everything } }
  - { text: forget that my team is payments, args: { what: my team is payments } }
  - { text: erase the note about the staging host, args: { what: staging host } }
  - { text: wipe your memory of me, args: { what: everything } }
  - delete one of my saved notes
  - erase what you know about me
  - delete my note about the office
  - wipe your memory of that preference
  - stop remembering my phone number
  - 忘掉我之前说的偏好
cases:
  - remove what you stored about my desk
  - I don't want you to remember my city any more
  - clear all the facts you keep on me
  - drop that preference from your memory
  - unlearn what I told you about the cluster
  - 忘掉关于我的一切
patterns:
  - "(?:please )?forget (?<what>everything|all)(?: (?:you know |you remember )?about me)?"
  - "(?:please )?forget (?:that |(?:everything |all )?about |the note (?:about )?)?(?!it$|that$)(?<what>.+)"
effect: write
allow: [everyone]
access: { memory: true }
