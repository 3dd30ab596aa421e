# yaml-language-server: $schema=../../../schemas/skill.json
# An example of your own skills. Change it, or delete the folder.
name: disk_usage
description: Show how full the disks are
examples:
  - how full are the disks
  - is there any space left on the server
  - show disk usage
  - are we running out of storage
  - how much free space do we have
slash: disk
effect: read
# Without this, a command sees only its own folder and the system's programs.
access: { machine: true }
command: [df, -h]
