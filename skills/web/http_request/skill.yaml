name: http_request
description: Fetch a web address, or send a request to it
title: ${input.method} ${input.url}
when: someone gives a URL to fetch, check or post to
examples:
  - { text: fetch https://example.com, args: { url: "https://example.com" } }
  - text: 'post {"ok":true} to https://example.com/hook'
    args: { url: "https://example.com/hook", method: POST, body: '{"ok":true}' }
  - { text: "is https://example.com/health responding?", args: { url: "https://example.com/health" } }
  - text: send a DELETE request to https://example.com/items/7
    args: { url: "https://example.com/items/7", method: DELETE }
  - call the API endpoint and show the response
  - fetch this URL and show the response
  - call the health endpoint of the api
  - make a GET request to the status page
  - POST this JSON to the webhook
  - 请求一下这个接口
cases:
  - { text: "what does https://example.com/status return?", args: { url: "https://example.com/status" } }
  - text: "hit the webhook at https://example.com/deploy"
    args: { url: "https://example.com/deploy" }
  - make a GET call to our status endpoint
  - text: "check whether the site at https://example.com is up"
    args: { url: "https://example.com" }
  - text: "download the JSON from https://example.com/data"
    args: { url: "https://example.com/data" }
  - ping that REST API and tell me the status code
  - text: "请求一下 https://example.com/api 这个网址"
    args: { url: "https://example.com/api" }
  - text: "ruf die Seite https://example.com ab"
    args: { url: "https://example.com" }
effect: read
breaker: false
access: { hosts: "${settings.hosts}" }
