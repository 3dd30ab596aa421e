name: doc_search
description: Answer a question from the team's documents, with the passages that say so
title: Search the documents
when: someone asks what the handbook, a policy, the wiki or other documents say about a subject
not_when: they look for a file, name one file to show or summarise, or want a search of the web
examples:
  - what does the handbook say about parental leave
  - search the docs for how to rotate certificates
  - what is our policy on working from abroad
  - according to our documentation, who approves expenses
  - look up the refund rules in the knowledge base
  - is the on-call procedure documented anywhere
  - check the wiki for how we name releases
  - do our guidelines say anything about gifts from customers
  - where is it written how long we keep backups
  - ask the documents how many vacation days we get
  - 文档里关于报销是怎么规定的
  - 员工手册里年假有几天
cases:
  - what do the docs say about password length
  - does the employee handbook cover sick days
  - what's the company policy on overtime
  - find out from our documentation how to request a laptop
  - is there anything in the knowledge base on the VPN
  - 查一下文档里的请假制度
  - was steht im Handbuch zum Thema Urlaub
consulted: passages
effect: read
internal: true
# The first question waits while the documents are read.
timeout: 5m
requires: { settings: [roots] }
access: { read: "${settings.roots}" }
