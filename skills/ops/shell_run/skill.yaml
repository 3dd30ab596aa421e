name: shell_run
description: Run one of the allowed commands on this machine
when: someone names a command to run
examples:
  - { text: run uptime, args: { command: uptime } }
  - { text: could you execute df -h on the server, args: { command: df -h } }
  - { text: please run the command systemctl restart api, args: { command: systemctl restart api } }
  - { text: I need the output of the date command, args: { command: date } }
  - run a shell command
patterns:
  - (?:run|execute)\s+(?:the\s+command\s+)?(?<command>.+)
# Below any skill of the team's that also begins with "run".
priority: -1
effect: risky
access: { read: "${settings.roots}" }
