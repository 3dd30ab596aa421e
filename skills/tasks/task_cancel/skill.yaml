name: task_cancel
description: Delete a reminder or a schedule for good
examples:
  - { text: cancel reminder 3f9c01, args: { which: 3f9c01 } }
  - { text: delete the standup reminder, args: { which: standup } }
  - { text: remove the disk usage schedule, args: { which: disk usage } }
  - unschedule that job
  - I no longer need the recurring reminder
  - get rid of the daily reminder
  - stop the recurring job for good
  - I no longer need that reminder
  - turn off the Monday schedule
  - 取消这个定时任务
cases:
  - get rid of the nightly scheduled job
  - turn off my Friday reminder permanently
  - quit posting that report every day
  - kill the timer I set earlier
  - end the recurring schedule
  - 删除那个提醒
patterns:
  - "(?:cancel|delete|remove) (?:the |my )?(?:reminder|schedule)(?: (?:about |to |for )?(?<which>.+))?"
  - "(?:cancel|delete|remove) (?:the |my )(?<which>.+?) (?:reminder|schedule)"
effect: write
allow: [everyone]
access: { schedules: true }
