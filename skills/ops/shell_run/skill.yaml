name: shell_run
description: Run one of the allowed commands on this machine
title: Run ${input.command}
when: someone names a command to run
examples:
  - { text: run uptime, args: { command: uptime } }
  - { text: could you execute df -h on the server, args: { command: df -h } }
  - { text: please run the command systemctl restart api, args: { command: systemctl restart api } }
  - { text: I need the output of the date command, args: { command: date } }
  - run a shell command
  - execute uptime on the server
  - run this command in the shell
  - type df -h in the terminal for me
  - restart nginx with systemctl
  - 在服务器上执行这条命令
cases:
  - { text: can you run free -m for me, args: { command: free -m } }
  - text: type whoami into the terminal
    args: { command: whoami }
  - I want to execute something on the host
  - text: do a systemctl status nginx on the box
    args: { command: systemctl status nginx }
  - launch ls -la in bash and show what it prints
  - use the command line to check uptime
  - text: 在服务器上执行 uptime 命令
    args: { command: uptime }
  - text: ejecuta el comando df -h
    args: { command: df -h }
patterns:
  - (?:run|execute)\s+(?:the\s+command\s+)?(?<command>.+)
# Below any skill of the team's that also begins with "run".
priority: -1
effect: risky
breaker: false
access: { machine: true, read: "${settings.roots}", network: "${settings.network}" }
