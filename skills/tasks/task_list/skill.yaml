name: task_list
description: List the reminders and schedules that are coming up
examples:
  - what's scheduled?
  - list my reminders
  - which recurring jobs are set up here
  - show upcoming schedules
  - do I have any reminders pending
  - which reminders do I have
  - show the upcoming scheduled jobs
  - what is coming up on the schedule
  - are any recurring jobs set up
  - 列出我的提醒和定时任务
cases:
  - what is planned to run automatically
  - let me see all the timers I've set
  - anything queued up for later?
  - what reminders have I got
  - give me an overview of the scheduled jobs
  - 我有哪些提醒
effect: pure
access: { schedules: true }
