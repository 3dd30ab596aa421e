name: approval_who
description: Say who may ask for an action, and who can approve it
examples:
  - who can approve prod deploys?
  - who has to sign off on a refund
  - who are the approvers
  - whose approval do I need to send mail
  - does a restart need approval
  - how many approvals does that command need
  - who is allowed to approve this kind of thing
  - am I allowed to delete a customer
  - whose permission do I need to order parts
  - 谁可以审批这个操作
cases:
  - who needs to okay a file change
  - which people can authorise shell commands
  - do I need anyone's permission for writing files
  - who should I ask to approve an e-mail
  - 发邮件需要谁批准
patterns:
  - 'who (?:else )?(?:can|may|must|has to|needs to|is (?:allowed|able) to) (?:approve|sign off)\b.*'
  - 'who (?:approves|signs off)\b.*'
effect: pure
access: { history: true }
