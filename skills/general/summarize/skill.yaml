name: summarize
description: Summarise a text, a file, a web page or this thread, or answer a question from it
title: Summarise
when: someone wants the gist of something long, or asks what an attached file shows
examples:
  - { text: summarise kickoff.md, args: { path: kickoff.md } }
  - { text: "give me the gist of https://example.com/post", args: { focus: "https://example.com/post" } }
  - { text: "what broke, going by app.log?", args: { path: app.log, focus: what broke } }
  - {
      text: "tl;dr: the migration ran for six hours and then failed",
      args: { text: the migration ran for six hours and then failed },
    }
  - boil this document down to its main points
  - give me the key points of this document
  - boil this article down to a few sentences
  - condense the attached report
  - sum up what was said in this thread
  - what's the main takeaway from this page
  - 概括一下这篇文章的要点
cases:
  - what are the key takeaways from this report
  - condense the attached notes into a few lines
  - I haven't time to read it all, what's the short version
  - recap that article for me
  - write a brief abstract of paper.md
  - 帮我总结一下这份文件
patterns:
  - 'summari[sz]e (?<path>(?!https?:)\S+\.\w+)'
  - '(?:summari[sz]e(?: this)?|tl;?dr):\s+(?<text>.+)'
  - "summari[sz]e(?: this| it| the attachment| th(?:is|e) thread)?"
  - '(?<focus>what (?:broke|went wrong|happened)(?: here)?)\??'
input:
  type: object
  properties:
    path: { type: string, format: file, description: "the file, if there is one" }
    text: { type: string, description: "the text itself, if the message has it" }
    focus: { type: string, description: "the question to answer, or the web address to read" }
agent:
  first: { skill: file_read, args: { path: "${input.path}", lines: 5000 } }
  skills: [http_request]
  thread: true
  max_steps: 2
