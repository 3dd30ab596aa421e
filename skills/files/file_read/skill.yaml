name: file_read
description: Show the contents of a text file, or the end of a log
title: Show ${input.path}
when: someone wants to see what a file says, some of its lines, or only the lines with some text
not_when: they give a web address, look for a file by its name, or want figures worked out from a table
examples:
  - { text: read welcome.txt, args: { path: welcome.txt } }
  - { text: what does notes/plan.md say, args: { path: notes/plan.md } }
  - { text: show me the first 20 lines of app.log, args: { path: app.log, lines: 20 } }
  - text: last 200 lines of api.log, errors only
    args: { path: api.log, lines: 200, tail: true, contains: error }
  - { text: lines 40 to 60 of main.py, args: { path: main.py, from: 40, to: 60 } }
  - { text: open the file config.yaml, args: { path: config.yaml } }
  - { text: print the contents of the README file, args: { path: README } }
  - open config.yaml and show it to me
  - what does notes.txt say
  - print the contents of the readme file
  - display the end of the error log
  - let me look at the file todo.md
  - cat settings.json
  - what is written in that file
  - 打开 notes.txt 给我看看
cases:
  - { text: can I see what's inside report.csv, args: { path: report.csv } }
  - text: display the text of todo.txt please
    args: { path: todo.txt }
  - text: let me look at the most recent entries in server.log
    args: { path: server.log, tail: true }
  - text: "what is written in docs/setup.md?"
    args: { path: docs/setup.md }
  - paste the changelog file here
  - text: which lines of worker.log mention a timeout
    args: { path: worker.log, contains: timeout }
  - text: 给我看看 notes.txt 文件的内容
    args: { path: notes.txt }
  - text: zeig mir den Inhalt der Datei plan.md
    args: { path: plan.md }
patterns:
  - (?:read|show|open|cat)(?:\s+me)?(?:\s+(?:the\s+)?file)?\s+(?!https?:)(?<path>(?=\S*[.\/])\S+)
  - (?:read|show|open)\s+(?!https?:)(?<path>(?=\S*[.\/])\S+)\s+(?:as|in)\s+(?<encoding>(?:utf|windows|iso|euc|gb|big|latin|cp|koi)-?[\dk][\w-]*|shift[_-]jis|euc-\w\w)
  - >-
    (?:(?:read|show)(?:\s+me)?\s+)?(?:the\s+)?(?:first|(?<tail>last))\s+(?<lines>\d+)\s+lines\s+(?:of|in|from)\s+(?!https?:)(?<path>(?=\S*[.\/])[^\s,]+)(?:,?\s+(?<contains>error|warn)(?:ing)?s\s+only)?
  - >-
    (?:(?:read|show)(?:\s+me)?\s+)?(?:the\s+)?(?:(?:first|(?<tail>last))\s+(?<lines>\d+)\s+)?lines\s+(?:of|in|from)\s+(?!https?:)(?<path>(?=\S*[.\/])[^\s,]+),?\s+(?:with|containing|that\s+contain)\s+(?=["“'].+["”']$|\S+$)["“']?(?<contains>.+?)["”']?
  - >-
    (?:(?:read|show)(?:\s+me)?\s+)?lines\s+(?<from>\d+)\s*(?:-|–|to|through)\s*(?<to>\d+)\s+(?:of|in|from)\s+(?!https?:)(?<path>(?=\S*[.\/])\S+)
  - (?<tail>tail)\s+(?:-n\s*(?<lines>\d+)\s+)?(?!https?:|-)(?<path>(?=\S*[.\/])\S+)
  - (?:show(?:\s+me)?\s+)?the\s+(?<tail>end)\s+of\s+(?!https?:)(?<path>\S+\.[a-z]\w*)
  - (?:查看|读取)\s*(?!https?:)(?<path>[^\s.]+\.[\w.]+)(?:\s*的?(?<tail>最后)\s*(?<lines>\d+)\s*行)?
effect: read
internal: true
breaker: false
# Reaching a line deep in a large log means counting the lines before it.
timeout: 2m
access: { read: "${settings.roots}" }
