name: memory_put
description: Keep a note about you for later
when: someone wants the bot to remember a fact or a preference
not_when: they want to be reminded at some time
examples:
  - { text: remember that my team is payments, args: { text: my team is payments } }
  - { text: keep in mind that I work from Lisbon, args: { text: I work from Lisbon } }
  - { text: make a note that the staging host is stg-2, args: { text: the staging host is stg-2 } }
  - { text: save this for later - my desk is on the third floor, args: { text: my desk is on the third floor } }
  - please memorise a fact about me
  - note for the future that I work in the Berlin office
  - "store this about me: I use the dark theme"
  - save to memory that my manager is on leave
  - bear in mind from now on that we deploy on Tuesdays
  - 请记下我喜欢简短的回答
cases:
  - text: don't forget that I use the eu cluster
    args: { text: I use the eu cluster }
  - text: store the fact that my manager is in Oslo
    args: { text: my manager is in Oslo }
  - text: I want you to know for the future that I like short answers
    args: { text: I like short answers }
  - text: hold on to this, our build server is ci-4
    args: { text: our build server is ci-4 }
  - text: add to your memory that I am left-handed
    args: { text: I am left-handed }
  - 记住我的团队是支付组
patterns:
  - "(?:please )?(?:remember|keep in mind|make a note)(?: that|:)? (?!to |when |what )(?<text>.+)"
  - '记住[：:，,]?\s*(?<text>.+)'
priority: 5
effect: write
idempotent: true
allow: [everyone]
access: { memory: true }
