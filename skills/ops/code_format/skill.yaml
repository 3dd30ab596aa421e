name: code_format
description: Format source code with Prettier
when: someone wants JavaScript, TypeScript, JSON, CSS, HTML, YAML, Markdown or GraphQL laid out neatly
not_when: they want the code run, or a date or a number written another way
examples:
  - { text: 'format this json: {"a":1}', args: { language: json, code: '{"a":1}' } }
  - { text: "make the CSS a{color:red} readable", args: { language: css, code: "a{color:red}" } }
  - {
      text: "fix the indentation of this TypeScript, let a:number=1",
      args: { language: typescript, code: "let a:number=1" },
    }
  - { text: put the attached app.js through prettier, args: { file: app.js } }
  - clean up the layout of my source code
  - tidy up this JSON
  - pretty-print this snippet
  - fix the indentation of this code
  - run prettier on this
  - make this CSS readable
  - 格式化这段代码
cases:
  - { text: "pretty-print this yaml: a:   1", args: { language: yaml, code: "a:   1" } }
  - this minified JSON is unreadable, can you indent it
  - beautify my stylesheet
  - apply standard code style to this React component
  - the whitespace in this HTML is a mess
  - line up the columns of my Markdown table
  - 帮我格式化这段 JSON 代码
  - formatea este código JavaScript
patterns:
  - >-
    (?:please\s+)?(?:(?:re)?format|prettify|beautify|pretty[-\s]?print)\s+(?:(?:this|the\s+following|my)\s+)?(?:as\s+)?(?<language>javascript|js|jsx|typescript|ts|tsx|json[c5]?|css|scss|less|html|vue|ya?ml|markdown|md|mdx|graphql)(?:\s+code)?(?:\s*:\s*|\s*(?=[`\[\{<]))(?<code>\S.*)
  - >-
    (?:please\s+)?(?:(?:re)?format|prettify|beautify)(?:\s+this)?(?:\s+code)?:?\s*```\n?(?<language>javascript|js|jsx|typescript|ts|tsx|json[c5]?|css|scss|less|html|vue|ya?ml|markdown|md|mdx|graphql)\r?\n(?<code>(?:(?!```).)+?)\n?```
  - >-
    (?:please\s+)?(?:(?:re)?format|prettify|beautify)\s+(?:this|the\s+attached)(?:\s+(?:as\s+)?(?<language>javascript|js|jsx|typescript|ts|tsx|json[c5]?|css|scss|less|html|vue|ya?ml|markdown|md|mdx|graphql))?(?:\s+(?:file|code))?[:.]?
  - >-
    (?:please\s+)?(?:(?:re)?format|prettify|beautify)\s+(?<file>\S+\.(?:javascript|js|jsx|typescript|ts|tsx|json[c5]?|css|scss|less|html|vue|ya?ml|markdown|md|mdx|graphql))
effect: pure
breaker: false
timeout: 20s
