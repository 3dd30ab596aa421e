name: email_send
description: Send an e-mail
title: Send an e-mail to ${input.to}
when: someone wants a mail sent to an address
not_when: they want a draft to look at first, or a post in a channel
examples:
  - text: let ops@example.com know by mail that the deploy is finished
    args: { to: [ops@example.com], subject: Deploy finished, body: The deploy is finished. }
  - text: send a mail to hr@example.com and it@example.com, subject Laptop, saying my laptop has arrived
    args: { to: [hr@example.com, it@example.com], subject: Laptop, body: My laptop has arrived. }
  - text: get report.csv over to finance@example.com, cc ops@example.com, these are the March figures
    args:
      to: [finance@example.com]
      cc: [ops@example.com]
      subject: March figures
      body: These are the March figures.
      attachments: [report.csv]
  - { text: write an e-mail to sales@example.com, args: { to: [sales@example.com] } }
  - let the customer know by email that we are running late
  - I need to mail someone
  - send a mail to ops@example.com saying the deploy is finished
  - mail the report to the finance address
  - email this to legal@example.com now
  - let support@example.com know by mail that we are back
  - 发邮件给 ops@example.com 说已经恢复
cases:
  - drop legal@example.com a line about the contract
  - tell support@example.com the outage is over
  - can you e-mail the team that lunch is cancelled
  - shoot a message to billing@example.com asking for the invoice
  - get a mail out to my manager about Friday
  - notify all@example.com that the office is closed
  - 给 ops@example.com 发一封邮件说部署完成了
  - schick eine Mail an it@example.com
patterns:
  - >-
    (?:please\s+)?(?:e-?mail|mail|send\s+(?:an?\s+)?(?:e-?mail|mail)\s+to)\s+(?<to>[^\s@,:]+@[\w.-]*\w(?:(?:,\s*(?:and\s+)?|\s+and\s+)[^\s@,:]+@[\w.-]*\w)*)(?:,?\s+cc:?\s+(?<cc>[^\s@,:]+@[\w.-]*\w(?:(?:,\s*(?:and\s+)?|\s+and\s+)[^\s@,:]+@[\w.-]*\w)*))?(?:,?\s+(?:with\s+(?:the\s+)?)?subject:?\s+["“](?<subject>[^"”]+)["”])?(?:,?\s+(?:that|saying)\s+|\s*:\s*)(?=\S)(?!.*\b(?:b?cc|subject|attach\w*)\b)(?<body>\S.*)
  # These words begin a description of the mail, not its text.
  - >-
    (?:please\s+)?(?:e-?mail|mail|send\s+(?:an?\s+)?(?:e-?mail|mail)\s+to)\s+(?<to>[^\s@,:]+@[\w.-]*\w(?:(?:,\s*(?:and\s+)?|\s+and\s+)[^\s@,:]+@[\w.-]*\w)*)(?:,?\s+cc:?\s+(?<cc>[^\s@,:]+@[\w.-]*\w(?:(?:,\s*(?:and\s+)?|\s+and\s+)[^\s@,:]+@[\w.-]*\w)*))?\s+(?!(?:about|re|regarding|asking|telling|saying|that|to|for|and|with|a|an|the|my|our|this|it|too|instead|again)\b|\S+@)(?=\S)(?!.*\b(?:b?cc|subject|attach\w*)\b)(?<body>\S.*)
  - >-
    (?:please\s+)?(?:e-?mail|mail|send\s+(?:an?\s+)?(?:e-?mail|mail)\s+to)\s+(?<to>[^\s@,:]+@[\w.-]*\w(?:(?:,\s*(?:and\s+)?|\s+and\s+)[^\s@,:]+@[\w.-]*\w)*)(?:,?\s+cc:?\s+(?<cc>[^\s@,:]+@[\w.-]*\w(?:(?:,\s*(?:and\s+)?|\s+and\s+)[^\s@,:]+@[\w.-]*\w)*))?(?:\s+(?:about|regarding)\s+(?=\S)(?!.*\b(?:b?cc|subject|attach\w*)\b)[^@]+)?
  - >-
    (?:please\s+)?(?:e-?mail|mail|send)\s+(?<attachments>[^\s@:]+\.[a-z]\w*)\s+to\s+(?<to>[^\s@,:]+@[\w.-]*\w(?:(?:,\s*(?:and\s+)?|\s+and\s+)[^\s@,:]+@[\w.-]*\w)*)(?:,?\s+cc:?\s+(?<cc>[^\s@,:]+@[\w.-]*\w(?:(?:,\s*(?:and\s+)?|\s+and\s+)[^\s@,:]+@[\w.-]*\w)*))?
effect: risky
timeout: 60s
access: { secrets: [SMTP_URL], read: "${settings.roots}" }
