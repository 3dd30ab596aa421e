name: doc_archive
description: File a document in the archive under its category, with a short summary
when: someone wants a document sorted and put away
examples:
  - { text: archive kickoff.md, args: { path: kickoff.md } }
  - { text: file away the minutes in standup-notes.txt, args: { path: standup-notes.txt } }
  - { text: categorise paper.md and put it in the archive, args: { path: paper.md } }
  - sort this document into the right archive folder
  - shelve that write-up where it belongs
  - put this document away in the archive
  - sort report.md into the right category
  - file these meeting notes where they belong
  - 把会议纪要分类存档
cases:
  - we're done with design.md, please archive it
  - classify this doc and store it in the archives
  - put the retro notes away in our records
  - can you tidy this paper into its category
  - add spec.md to the document archive
  - 把这份文档归档
patterns: ['archive (?<path>\S+\.\w+)']
settings:
  root: archive
  categories: [project_docs, meeting_notes, research, misc]
input:
  type: object
  required: [path]
  properties:
    path: { type: string, format: file, description: the document }
output:
  type: object
  required: [summary, category]
  properties:
    summary: { type: string, minLength: 1 }
    category: { type: string, enum: "${settings.categories}" }
agent:
  temperature: 0
  first: { skill: file_read, args: { path: "${input.path}", lines: 5000 } }
  last:
    skill: file_move
    args: { path: "${input.path}", folder: "${settings.root}/${output.category}/${now.year}/${now.month}" }
reply: |
  **${output.category}**: ${output.path}
  ${output.summary}
