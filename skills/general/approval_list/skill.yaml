name: approval_list
description: List the approvals and questions that are waiting for you
examples:
  - what's waiting for me?
  - is there anything for me to approve
  - show my pending approvals
  - which requests need my decision
  - do I have any open cards
  - what needs my sign-off
  - is anyone waiting on me
  - what do I have to approve
  - what am I still waiting on
  - 有什么等我审批的
cases:
  - anything I need to approve?
  - list the requests that wait for my approval
  - am I blocking anyone
  - pending approvals
  - what is in my approval queue
  - 有哪些请求需要我批准
patterns:
  - "what(?:['’]?s| is) (?:waiting|pending) (?:for|on) me[.!?]*"
effect: pure
access: { history: true }
