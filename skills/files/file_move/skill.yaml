name: file_move
description: Move a file into another folder
title: Move ${input.path} to ${input.folder}
not_when: they want it sorted into the archive by its subject
examples:
  - { text: move report.csv to reports/2026, args: { path: report.csv, folder: reports/2026 } }
  - { text: put notes.md into the drafts folder, args: { path: notes.md, folder: drafts } }
  - { text: relocate app.log to old, args: { path: app.log, folder: old } }
  - shift this file to another directory
  - mv a file for me
  - put draft.md in the folder old
  - relocate notes.txt to the shared directory
  - shift that file into another folder
  - 把 a.txt 移动到 backup 文件夹
cases:
  - transfer plan.md over to the shared directory
  - can budget.xlsx go in the finance folder instead
  - take todo.txt out of inbox and place it under done
  - I need this document in a different folder
  - drag the log file into backups
  - 把 notes.txt 移动到另一个文件夹
patterns: ['move (?<path>\S+\.\w+) (?:to|into) (?<folder>\S+)']
effect: write
breaker: false
requires: { settings: [roots] }
access: { read: "${settings.roots}", write: "${settings.roots}" }
reply: Moved ${input.path} to ${output.path}.
