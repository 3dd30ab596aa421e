name: web_search
description: Search the web and list the pages found
when: someone wants to find pages, news or documentation on the internet
not_when: they give a web address, or look for one of the team's own files
examples:
  - { text: search the web for postgres vacuum tuning, args: { query: postgres vacuum tuning } }
  - { text: find me 3 articles online about rust async, args: { query: rust async, count: 3 } }
  - { text: what does the internet say about error ECONNRESET, args: { query: error ECONNRESET } }
  - { text: any recent news on the Node.js release schedule?, args: { query: Node.js release schedule news } }
  - { text: I need links to the nginx rate limiting docs, args: { query: nginx rate limiting docs } }
  - do a web search
  - google the latest Node release
  - look on the internet for reviews of this library
  - find articles online about rate limiting
  - search the web for that error message
  - 上网搜一下这个问题
cases:
  - { text: look up the Kubernetes changelog online, args: { query: Kubernetes changelog } }
  - can you google how to renew a TLS certificate
  - are there blog posts comparing Redis and Valkey
  - find the official website of the SQLite project
  - see if anyone on the net has hit this npm bug
  - get me some sources on four-day work weeks
  - 上网搜一下 TypeScript 最新版本
  - busca en internet tutoriales de Docker
patterns:
  - (?:please\s+)?search\s+(?:(?:on\s+)?the\s+(?:web|internet)|online)(?:\s+for\s+|:\s*)(?<query>.+)
  - (?:please\s+)?(?:search\s+for|look\s+up)\s+(?<query>\S(?:.*\S)?)\s+(?:online|on\s+the\s+(?:web|internet))[.?]?
  - google(?:\s+for\s+|:\s*)(?<query>.+)
effect: read
requires: { settings: [provider] }
access: { hosts: ["${settings.url}", api.search.brave.com] }
