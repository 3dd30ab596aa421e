name: task_skip
description: Leave out one run of a recurring reminder or schedule
examples:
  - { text: skip Friday, args: { when: Friday } }
  - skip the next run
  - { text: skip tomorrow for 3f9c01, args: { when: tomorrow, which: 3f9c01 } }
  - { text: leave out the disk report on Monday, args: { when: Monday, which: disk } }
  - don't run the scheduled job this one time
  - leave out tomorrow's run
  - don't run the job this Friday, only this once
  - miss the next occurrence of the reminder
  - 这次的定时任务跳过
cases:
  - omit just the coming occurrence of that schedule
  - no need for the recurring post on Thursday
  - miss out one run of the daily job
  - jump over tomorrow's scheduled report
  - the standup reminder can sit out Wednesday
  - 跳过下一次定时任务
patterns:
  - "skip(?: the)? next(?: run| one)?(?: (?:of|for) (?<which>.+))?"
  - 'skip (?<when>(?:this |next )?(?:\w+day|tomorrow|\d{4}-\d\d-\d\d))(?: (?:of|for) (?<which>.+))?'
effect: write
allow: [everyone]
access: { schedules: true }
