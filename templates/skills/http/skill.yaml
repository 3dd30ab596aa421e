name: my_skill
description: Restart one service
examples:
  - { text: restart the api, args: { service: api } }
  - bounce a service for me
# pure, read, write, or risky: the default, which needs approval.
effect: risky
input:
  type: object
  required: [service]
  properties:
    service: { type: string, enum: [api, billing] }
# For a token, add access: { secrets: [TOKEN] } and headers: { Authorization: "Bearer ${secrets.TOKEN}" }.
http:
  method: POST
  url: https://deploy.example.com/${input.service}/restart
reply: Restarted ${input.service}.
