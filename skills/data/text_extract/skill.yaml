name: text_extract
description: Pick out the e-mail addresses, links, numbers and dates in a text
when: someone pastes a text and wants the addresses, links, numbers or dates in it listed
not_when: they want a mail sent, a link fetched, a sum worked out, or one date turned into a range
examples:
  - text: "extract the emails from: ask ops@example.com or it@example.com"
    args: { text: ask ops@example.com or it@example.com, kind: emails }
  - text: "list the links in this text: see https://example.com/docs and www.example.org"
    args: { text: "see https://example.com/docs and www.example.org", kind: links }
  - text: pull the figures out of "we sold 120 units at 9.99 each"
    args: { text: we sold 120 units at 9.99 each, kind: numbers }
  - text: which dates are mentioned here? Kick-off is 2024-03-05, launch on 1 June 2024
    args: { text: "Kick-off is 2024-03-05, launch on 1 June 2024", kind: dates }
  - text: "extract everything from: pay 40 to billing@example.com by 2024-05-01"
    args: { text: pay 40 to billing@example.com by 2024-05-01 }
  - pick out the contact addresses from a paragraph
  - pull all the email addresses out of this text
  - list the links in this message
  - get me every number mentioned in this paragraph
  - which dates appear in the text below
  - grab the URLs from this
  - pick the figures out of this note
  - 提取这段话里的邮箱和链接
cases:
  - {
      text: 'grab every URL in "docs at https://example.com/a"',
      args: { text: "docs at https://example.com/a", kind: links },
    }
  - collect all the mail addresses that appear in this message
  - I only need the numeric values from the following note
  - scan this paragraph for any dates
  - fish the hyperlinks out of what I pasted
  - what amounts show up in this snippet, 12 boxes for 340 euros
  - 从这段文字里提取邮箱地址
  - extrae los enlaces de este texto
# The text must follow a colon or hold such an item: "extract the numbers from the report" names a source.
patterns:
  - >-
    (?:extract|list|find|pull\s+out)\s+(?:all\s+)?(?:the\s+)?(?:(?<kind>e-?mails?|links|urls|numbers|dates)(?:\s+addresses)?|everything)(?:\s+(?:from|in))?(?:\s+(?:this|the\s+following))?(?:\s+text)?:\s+(?<text>.+)
  - >-
    extract\s+(?:all\s+)?(?:the\s+)?(?<kind>e-?mails?|links|urls|numbers|dates)(?:\s+addresses)?\s+from\s+(?!the\s|this\b|text:)(?<text>(?=\S+\s+\S+\s+\S).*(?:\s\d|@|:\/\/).*)
  - 提取(?<kind>邮箱|链接|数字|日期)(?:地址)?[:：]\s*(?<text>.+)
effect: pure
