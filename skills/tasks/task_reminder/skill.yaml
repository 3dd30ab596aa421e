name: task_reminder
description: Remind you of something, once or regularly
title: Set a reminder
when: someone wants a nudge at a later time
examples:
  - remind me in 2 hours to undo this
  - remind me tomorrow at 9am about the standup
  - every Friday at 16:00 remind me to file my hours
  - ping me in 20 minutes to check the deploy
  - set a reminder for Monday to call the vendor
  - nudge me tomorrow morning about the invoice
  - ping me in half an hour
  - give me a heads-up at 4pm to leave
  - make sure I don't miss the standup on Monday
  - alert me next Friday to renew the certificate
  - 下午三点叫我去开会
cases:
  - nudge me at 5pm so I leave on time
  - don't let me forget the review in an hour
  - give me a heads-up tonight about the backup
  - I need an alarm for the retro next Tuesday
  - in ten minutes tell me to look at the queue
  - 明天上午九点提醒我开会
patterns:
  - "(?:please |can you |could you )?(?:remind|ping) me (?!what |which |who |how |why |where |when ).+"
  - '(?:every|each|at|in|on|tomorrow|tonight) [^\n]{0,60}?remind me.*'
  - "(?:please )?remind (?:(?:the team|everyone|everybody|us) in )?#.+"
  - "set a reminder.*"
  - ".{0,30}提醒我.*"
priority: 7
effect: write
idempotent: true
allow: [everyone]
access: { schedules: true }
