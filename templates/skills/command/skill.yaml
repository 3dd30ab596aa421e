name: my_skill
description: Count the lines of a file
examples:
  - { text: how many lines does app.log have, args: { path: app.log } }
  - give me the line count of this attachment
# pure, read, write, or risky: the default, which needs approval.
effect: read
# The command sees only the folders listed here, and has no network unless you add network: true.
access: { read: [./files] }
input:
  type: object
  required: [path]
  properties:
    path: { type: string, format: file, description: the file }
command: [awk, "END { print NR }", "${input.path}"]
