name: calculator
description: Work out an arithmetic expression
title: Calculate ${input.expression}
when: someone wants a sum, a product, a percentage, a power or a root
examples:
  - { text: what is 12 * 12, args: { expression: 12 * 12 } }
  - { text: how much is 15 percent of 80, args: { expression: 15% of 80 } }
  - { text: divide 1024 by 16, args: { expression: 1024 / 16 } }
  - { text: what's the square root of 2, args: { expression: sqrt(2) } }
  - { text: add up 19.99 and 5.50, args: { expression: 19.99 + 5.50 } }
  - how much is 17 times 23
  - work out 15 percent of 240
  - add up 1200, 450 and 75
  - divide 980 by 7
  - what's two to the power of ten
  - do this sum for me
  - 算一下 36 乘以 12
cases:
  - { text: multiply 37 by 41, args: { expression: 37 * 41 } }
  - what do I get if I take 250 away from 1900
  - work out a fifth of 365
  - seven to the power of nine?
  - how many times does 12 go into 540
  - I need the total of 17.20, 4.99 and 80
  - 帮我算一下 48 乘以 12
  - ¿cuánto es 90 entre 6?
keywords: [calculate]
patterns:
  # With no words before it, 2027-01-05 or 3/4 is more likely a date than a sum.
  # The router retries without emphasis marks and a final "!", so both are matched here, or a factorial would be lost.
  - >-
    ([*_`]?)(?:(?:what is|what['’]s|how much is|calculate|compute)\s+|(?=.*[\d)](?:!|\s?[+*^×÷].|\s(?:[-−\/]|mod)\s)|[a-z]+\())(?<expression>(?!\s)(?=.*\d)(?:[-−+*\/^%!×÷x()\d.,\s]|(?<=\d)e|sqrt|abs|round|floor|ceil|ln|log|exp|pi|of|mod)+?)=?[.?]?\1
effect: pure
