name: my_skill
description: Solve a word problem step by step
examples:
  - solve this word problem about two trains
  - I have a maths puzzle for you
input:
  type: object
  required: [problem]
  properties:
    problem: { type: string, format: request }
agent:
  skills: [calculator]
  max_steps: 4
