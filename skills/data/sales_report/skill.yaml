name: sales_report
description: Mail a report of the sales of one period, totalled by team
examples:
  - {
      text: mail last month's sales report to finance@example.com,
      args: { period: last month, to: finance@example.com },
    }
  - { text: send the Q3 sales report to board@example.com, args: { period: Q3, to: board@example.com } }
  - { text: sales report for 2026, args: { period: "2026" } }
  - finance needs the sales totals per team
  - produce the periodic revenue report
  - email the sales figures of last quarter to the board
  - send finance the team sales totals for November
  - 把本季度的销售报表发给财务
cases:
  - get the monthly sales figures by team over to accounting
  - can you put together this quarter's sales summary
  - how did each team sell last year, as a report
  - time for the usual sales round-up
  - deliver the team revenue totals for March
  - 发送上个月的销售报告
patterns:
  - (?:mail|email|send) (?:the )?(?<period>.{1,40}?)(?:['’]s)? sales report to (?<to>\S+@\S+\w)
priority: 2
# Any database with sales(day, team, amount) will do. With none set, it is not offered.
settings: { database: "" }
requires: { settings: [database] }
input:
  type: object
  required: [period, to]
  properties:
    period: { type: string, description: "such as last month, or Q3" }
    to: { type: string, format: email, description: who gets it }
steps:
  - id: range
    skill: date_parse
    args: { text: "${input.period}" }
  - id: query
    skill: sql_query
    args:
      database: ${settings.database}
      # SQLite would add up text such as 1,200 as if it were 1. It sorts text above every number, which finds that.
      # A day that is no ISO date may be in any period, so it stops the report too.
      query: >-
        SELECT team, CASE WHEN max(CASE WHEN amount > CAST(1e18 AS NUMERIC) THEN 1 END) = 1 THEN 'not all numbers'
        WHEN max(CASE WHEN day NOT LIKE '____-__-__' THEN 1 END) = 1 THEN 'not all ISO dates'
        ELSE CAST(round(CAST(sum(amount) AS NUMERIC), 6) AS TEXT) END AS amount
        FROM (SELECT team, amount, substr(CAST(day AS TEXT), 1, 10) AS day FROM sales) AS dated
        WHERE day BETWEEN $1 AND $2 OR day NOT LIKE '____-__-__' GROUP BY team
      params: ["${steps.range.start}", "${steps.range.end}"]
  - id: totals
    skill: data_analyze
    if: ${steps.query.rows}
    args: { rows: "${steps.query.rows}", group_by: team, column: amount, aggregate: sum, totals: keep }
  - id: mail
    skill: email_send
    args:
      to: ["${input.to}"]
      subject: Sales from ${steps.range.start} to ${steps.range.end}
      body: ${steps.totals.summary}
