name: my_skill
description: Count the words in a text
examples:
  - { text: how many words are in "to be or not to be", args: { text: to be or not to be } }
  - count the words in this sentence for me
# pure, read, write, or risky: the default, which needs approval.
effect: pure
