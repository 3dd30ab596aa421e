name: task_snooze
description: Put off a reminder until later
examples:
  - snooze
  - { text: snooze for 30 minutes, args: { until: for 30 minutes } }
  - { text: snooze it until tomorrow, args: { until: tomorrow } }
  - { text: postpone that reminder by an hour, args: { until: in an hour } }
  - not now, bring that reminder back later
  - not now, come back to me later
  - push the reminder back to this afternoon
  - delay it ten more minutes
  - 把提醒推迟十分钟
cases:
  - delay the nudge you just sent me
  - push this reminder back a bit
  - can that reminder wait until after lunch
  - defer it for another ten minutes
  - hit the snooze button
  - 把这个提醒推迟一会儿
patterns:
  - "snooze(?: it| that)?(?: (?<which>[0-9a-f]{6}))?(?: (?:until |till? )?(?<until>.+))?"
effect: write
allow: [everyone]
access: { schedules: true }
