name: audit_changes
description: List what the bot changed lately, with who asked, who approved and the result
title: List recent changes
when: someone wants a handover or an overview of recent actions
examples:
  - what changed this week?
  - { text: "write the handover: what changed in prod this week?", args: { contains: prod } }
  - { text: which actions were run in the last 3 days, args: { days: 3 } }
  - show me the audit log
  - who did what through the bot recently
  - what was restarted or deployed in the last few days
  - who approved what recently
  - what did the team do today
  - give me a list of the actions you carried out this week
  - 这周都做了哪些变更
cases:
  - give me a rundown of everything that was executed lately
  - what has the team altered since Monday
  - I need the list of approved operations for the shift handover
  - which restarts and mails went out over the past days
  - export the recent change history
  - 这周都改了什么
patterns:
  - '(?:write the handover:? )?what(?: has| have| was|[''’]s)? changed(?:\?| (?:in|on|to|since|between|from|over|during|this|last|today|yesterday|lately|recently)\b.*)?'
priority: 1
effect: read
internal: true
access: { history: true }
