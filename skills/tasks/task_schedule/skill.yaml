name: task_schedule
description: Run another skill later or regularly, and post its result
title: Schedule a task
when: someone wants something done on a timetable
not_when: they only want to be reminded
examples:
  - every weekday at 9 post disk usage here
  - every hour fetch https://example.com/health
  - schedule run uptime for tomorrow at 6am
  - post the sales numbers here each Monday morning
  - set up a nightly job for that report
  - run the disk check automatically every night
  - set up a recurring job that posts the uptime
  - make the sales report go out by itself each Monday
  - repeat that query every hour and post the result
  - 每天早上自动运行这个任务
cases:
  - have the status check happen automatically once a day
  - make this query a recurring job
  - I want the disk report posted on a weekly basis
  - automate that command on a timer
  - create a cron job that shows the queue length
  - 每天早上自动运行这个检查
patterns:
  - '(?:in #\S+ )?(?:every|each) (?:\d+ ?)?(?:min|hour|h |m |day|morning|evening|week|workday|month|\w+day).+'
  - "(?:daily|hourly|weekly|monthly) at .+"
  - "schedule .+"
  - '(?:in \d+ ?\w+|(?:tomorrow |tonight |on \w+ )?at \d\S*(?: [ap]m)?),? (?:!|run ).+'
priority: 6
defers: true
effect: write
idempotent: true
timeout: 2m
allow: [everyone]
access: { schedules: true }
