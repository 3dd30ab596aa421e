name: file_search
description: Find files by words in their names or their text, newest first
title: Find files
when: someone is looking for a file or document and knows part of its name, or words that are in it
not_when: they want a file's contents, the answer to a question, or a search of the web
examples:
  - { text: find files named budget, args: { query: budget } }
  - { text: where is the sales report file, args: { query: sales report } }
  - { text: do we have a document about onboarding, args: { query: onboarding } }
  - { text: list the 5 newest pdf files, args: { query: pdf, limit: 5 } }
  - { text: which files have invoice 2024 in the name, args: { query: invoice 2024 } }
  - { text: which files mention Acme, args: { query: Acme, inside: true } }
  - { text: search inside the files for purchase order, args: { query: purchase order, inside: true } }
  - { text: find files containing Lisbon, args: { query: Lisbon, inside: true } }
  - I'm looking for a file
  - is there a file about onboarding somewhere
  - locate the most recent invoice document
  - which files have budget in their name
  - I can't find the roadmap spreadsheet
  - track down the slides from the offsite
  - look for a document called contract
  - 找一下名字里有预算的文件
cases:
  - { text: locate the roadmap document for me, args: { query: roadmap } }
  - I can't remember where we saved the contract
  - is there a file called something like meeting notes
  - dig up the latest expenses spreadsheet
  - look through the shared folder for anything named backup
  - { text: list the files containing indemnity, args: { query: indemnity, inside: true } }
  - what log files are there
  - 帮我找一下销售报告的文件
  - busca el archivo del presupuesto
patterns:
  - (?:find|locate)\s+(?:the\s+)?file\s+(?!named\s|called\s|matching\s|that\s|with\s)(?<query>.+?)\??
  - (?:find|locate|where\s+is|where\s+are)\s+(?:the|my|our)\s+(?!(?:newest|latest|oldest|largest|biggest|last)\s)(?<query>(?!.*\s(?:in|of|from)\s)\S+(?:\s\S+){0,2})\s+files?\??
  - (?:find|locate|where\s+is)\s+(?<query>[^\s\/@]+\.(?:txt|md|log|csv|tsv|json|ya?ml|conf|pdf|docx?|xlsx?|pptx?))\??
  - (?:查找|搜索)文件\s*(?!内容|中|里)(?<query>.+)
effect: read
internal: true
# A search inside files reads every document.
timeout: 2m
requires: { settings: [roots] }
access: { read: "${settings.roots}" }
