name: file_write
description: Write text to a file, or add lines to its end
title: Write to ${input.path}
when: someone wants a text file created, replaced or added to
not_when: they only want to see or find a file, or to send text to someone
examples:
  - { text: write "back at noon" to status.txt, args: { path: status.txt, content: back at noon } }
  - text: append "renew the certificate" to todo.md
    args: { path: todo.md, content: renew the certificate, append: true }
  - {
      text: create a file notes/plan.md that says ship on Friday,
      args: { path: notes/plan.md, content: ship on Friday },
    }
  - { text: replace the contents of app.conf with port=8080, args: { path: app.conf, content: port=8080 } }
  - text: put a line at the end of changelog.txt saying fixed the login
    args: { path: changelog.txt, content: fixed the login, append: true }
  - save this text as a file
  - save this text to notes.txt
  - create a new file called plan.md with these lines
  - append a line to the end of todo.txt
  - overwrite motd.txt with hello
  - add this entry to the file log.md
  - replace the contents of the file with this
  - 把这段话写入 notes.txt
cases:
  - { text: store the words hello world in greeting.txt, args: { path: greeting.txt, content: hello world } }
  - overwrite motd.txt so that it reads maintenance tonight
  - make a new file called ideas.md with dark mode in it
  - tack buy coffee onto the bottom of shopping.txt
  - jot this down in minutes.txt, we agreed on the budget
  - update the file version.txt to contain 2.1.0
  - 把“部署完成”写入 status.txt 文件
  - schreib Hallo in die Datei gruss.txt
# The text must be quoted or follow a colon: "write a summary to notes.md" does not mean those two words.
patterns:
  - >-
    (?:write|save|(?<append>append|add))\s+["“](?<content>[^"“”]*)["”]\s+(?:to|in|into)\s+(?:the\s+file\s+)?(?<path>[^\s@:]+\.(?!com$|org$|net$)[a-z]\w*)
  - >-
    (?:write|save|(?<append>append|add))\s+(?:this\s+)?(?:to|in|into)\s+(?:the\s+file\s+)?(?<path>[^\s@:]+\.(?!com:|org:|net:)[a-z]\w*):(?:[ \t]*\r?\n|[ \t]+)(?<content>.+)
effect: risky
breaker: false
requires: { settings: [roots] }
access: { write: "${settings.roots}" }
