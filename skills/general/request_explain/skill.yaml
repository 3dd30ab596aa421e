name: request_explain
description: Explain why the bot did what it did with the last request here
examples:
  - why did you do that?
  - explain your last action
  - how did you decide on that skill
  - who approved that
  - show me the trace of that request
  - explain how you decided that
  - why was that skill chosen
  - show me your reasoning for the last request
cases:
  - what made you pick that one
  - I don't understand why you ran it, walk me through it
  - what was your reasoning just now
  - on whose authority did that happen
  - how come you responded that way
  - 你为什么这么做
effect: pure
access: { history: true }
