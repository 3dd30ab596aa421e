name: my_skill
description: Work out a price with tax, and each person's share
examples:
  - { text: split 80 plus tax among 4, args: { price: 80, people: 4 } }
  - what does each of us pay with tax
input:
  type: object
  required: [price, people]
  properties:
    price: { type: number }
    people: { type: integer, minimum: 1 }
steps:
  - { id: total, skill: calculator, args: { expression: "${input.price} * 1.2" } }
  - { id: share, skill: calculator, args: { expression: "${steps.total.result} / ${input.people}" } }
reply: ${steps.total.result} in all, ${steps.share.result} each.
