name: code_run
description: Run a piece of Python or JavaScript in a sandbox
title: Run ${input.language} code in a sandbox
when: someone gives code and wants to see what it prints
not_when: they name a shell command, or want the code formatted
examples:
  - { text: "run this python: print(2 ** 64)", args: { language: python, code: print(2 ** 64) } }
  - text: what does console.log(0.1 + 0.2) print in node
    args: { language: javascript, code: console.log(0.1 + 0.2) }
  - text: try print(sorted("bca")) in Python for me
    args: { language: python, code: print(sorted("bca")) }
  - { text: I have a JavaScript snippet to execute, args: { language: javascript } }
  - test my script in the sandbox
  - execute this Python snippet
  - what does this JavaScript print
  - evaluate this script in the sandbox
  - try this bit of code and show the output
cases:
  - {
      text: "evaluate this js: console.log([3, 1].sort())",
      args: { language: javascript, code: "console.log([3, 1].sort())" },
    }
  - what is the output of this Python program
  - can you try out a few lines of JavaScript
  - see whether my python function throws an exception
  - feed this snippet to the interpreter
  - use python code to count the lines of the attached log
  - 帮我运行这段 Python 代码
  - führe diesen JavaScript-Code aus
# A colon or backticks must follow the language, so that "run node --version" stays a shell command.
patterns:
  - >-
    (?:please\s+)?(?:run|execute|eval(?:uate)?)\s+(?:(?:this|the\s+following|my)\s+)?(?:(?:code\s+)?(?:in|as|with)\s+)?(?<language>python3?|py|javascript|js|node(?:\.?js)?)(?:\s+(?:code|script|snippet|program))?(?:\s*:\s*|\s*(?=`))(?<code>\S.*)
  - >-
    (?:please\s+)?(?:run|execute|eval(?:uate)?)(?:\s+(?:this|the\s+following))?(?:\s+(?:code|script|snippet))?:?\s*```\n?(?<language>python3?|py|javascript|js)\r?\n(?<code>(?:(?!```).)+?)\n?```
  - >-
    (?:please\s+)?(?:run|execute|eval(?:uate)?)\s+(?<code>```.+```|`[^`]+`)\s+(?:in|as|with)\s+(?<language>python3?|py|javascript|js|node(?:\.?js)?)
  - >-
    (?:please\s+)?(?:run|execute)\s+(?:this|some)\s+(?<language>python|javascript|js)(?:\s+(?:code|script|snippet))?:?
effect: risky
breaker: false
# Only a backstop: the code's own limit is settings.seconds.
timeout: 70s
memory_mb: 512
requires: { sandbox: true, programs: [prlimit, timeout] }
