name: file_read
description: Show the contents of a text file
when: someone wants to see what a file says
not_when: they give a web address
examples:
  - { text: read welcome.txt, args: { path: welcome.txt } }
  - { text: what does notes/plan.md say, args: { path: notes/plan.md } }
  - { text: show me the first 20 lines of app.log, args: { path: app.log, lines: 20 } }
  - { text: open the file config.yaml, args: { path: config.yaml } }
  - { text: print the contents of the README file, args: { path: README } }
cases:
  - { text: can I see what's inside report.csv, args: { path: report.csv } }
  - display the text of todo.txt please
  - let me look at the beginning of server.log
  - what is written in docs/setup.md?
  - paste the changelog file here
  - I'd like to view the settings.json file
  - 给我看看 notes.txt 文件的内容
  - zeig mir den Inhalt der Datei plan.md
patterns:
  - (?:read|show|open|cat)(?:\s+me)?(?:\s+(?:the\s+)?file)?\s+(?!https?:)(?<path>(?=\S*[.\/])\S+)
  - (?:read|show|open)(?:\s+me)?\s+(?:the\s+)?file\s+(?<path>\S+)
effect: read
access: { read: "${settings.roots}" }
