name: email_draft
description: Write a draft of an e-mail, to revise before it is sent
when: someone wants help wording a mail, or wants to see it first
not_when: they give the text and want it sent now
examples:
  - text: draft an email to ops@example.com about Friday's maintenance
    args: { request: an email to ops@example.com about Friday's maintenance }
  - text: help me word a polite reminder about the unpaid invoice
    args: { request: a polite reminder about the unpaid invoice }
  - text: write up an apology for the outage that I can mail to customers
    args: { request: an apology to customers for the outage }
  - text: prepare a mail declining the offer, but don't send it yet
    args: { request: a mail declining the offer }
  - I need a draft for an e-mail
  - write me a draft of a mail to the customer about the delay
  - help me word an email to the vendor
  - compose a polite reply, but don't send it yet
  - prepare a mail that I can review first
  - 帮我起草一封邮件
cases:
  - how should I phrase a mail asking for a deadline extension
  - put together a thank-you note for sales@example.com and let me review it
  - suggest wording for a welcome email to new hires
  - give me a first version of a letter to the vendor about late delivery
  - can you come up with a formal reply to a complaint
  - turn these notes into a professional email I can check first
  - 帮我起草一封请假的邮件
  - rédige un brouillon de mail pour annuler la réunion
patterns:
  - >-
    (?:(?:please|can\s+you|could\s+you)\s+)?(?:draft|help\s+me\s+(?:write|word))\s+(?:me\s+)?(?<request>(?:an?\s+)?(?:\w+\s+){0,2}e?-?mail[\s:,]+\S.*)
effect: pure
timeout: 2m
requires: { model: true }
next: { skill: email_send, label: Send it }
