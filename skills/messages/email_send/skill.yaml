name: email_send
description: Send an e-mail
when: someone wants a mail sent to an address
examples:
  - text: email ops@example.com that the deploy is finished
    args: { to: [ops@example.com], subject: Deploy finished, body: The deploy is finished. }
  - text: send a mail to hr@example.com and it@example.com, subject Laptop, saying my laptop has arrived
    args: { to: [hr@example.com, it@example.com], subject: Laptop, body: My laptop has arrived. }
  - { text: write an e-mail to sales@example.com, args: { to: [sales@example.com] } }
  - let the customer know by email that we are running late
  - I need to mail someone
cases:
  - drop legal@example.com a line about the contract
  - tell support@example.com the outage is over
  - can you e-mail the team that lunch is cancelled
  - shoot a message to billing@example.com asking for the invoice
  - compose a mail to my manager about Friday
  - notify all@example.com that the office is closed
  - 给 ops@example.com 发一封邮件说部署完成了
  - schick eine Mail an it@example.com
effect: risky
timeout: 60s
access: { secrets: [SMTP_URL] }
