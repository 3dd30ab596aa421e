name: date_parse
description: Turn words for a date or period into exact start and end dates
when: someone asks which dates an expression such as last month, Q3 or next Friday stands for
not_when: they want a reminder, figures for that period, or the dates picked out of a longer text
examples:
  - { text: what dates are last month, args: { text: last month } }
  - { text: when does Q3 start and end, args: { text: Q3 } }
  - { text: give me the date range for the past 7 days, args: { text: past 7 days } }
  - { text: what date is next Friday, args: { text: next Friday } }
  - { text: parse the date 2024年3月, args: { text: 2024年3月 } }
  - { text: "convert 01/02/2024 to an ISO date, day first", args: { text: 01/02/2024, order: dmy } }
  - which dates does last quarter cover
  - when does next week start and end
  - what date was last Tuesday
  - turn 'the past 30 days' into a date range
  - what day is it three weeks from now
cases:
  - { text: which days does last quarter cover, args: { text: last quarter } }
  - text: I need the first and last day of February 2024
    args: { text: February 2024 }
  - text: what was the date three days ago
    args: { text: three days ago }
  - text: turn year to date into a from and to
    args: { text: year to date }
  - text: on which day did last week begin
    args: { text: last week }
  - text: spell out tomorrow 9am as a timestamp
    args: { text: tomorrow 9am }
  - 上个月是从几号到几号
  - welches Datum war gestern
patterns:
  - (?:parse|resolve)\s+(?:the\s+)?(?:date|period):?\s+(?!from\s|in\s|of\s)(?<text>.+)
  - >-
    (?:(?:what|which)\s+(?:dates?|days?)\s+(?:is|are|was|were)|(?:what\s+is\s+the\s+)?date\s+range\s+(?:for|of))\s+(?<text>(?:the\s+)?(?:(?:last|this|next|past)\s+(?:\d+\s+)?(?:hour|\w*day|week|weekend|month|quarter|year)s?|today|yesterday|tomorrow|[qh]\d(?:\s+\d{4})?|\d+\s+\w+\s+ago|\d[\d\/.年月日-]+))\??
  - (?<text>[上下本这]个?(?:周|月|季度)|[今昨明前后]天|\d{4}年\d\d?月)是(?:几号|哪天|哪几天|从几号到几号)[?？]?
effect: pure
