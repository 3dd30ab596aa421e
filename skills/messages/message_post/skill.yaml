name: message_post
description: Post a message in one of the listed Slack or Discord channels
title: Post in ${input.channel}
when: someone wants something said or announced in another channel
not_when: they give an e-mail address or a web address
examples:
  - { text: "post in #general: lunch is here", args: { channel: general, text: lunch is here } }
  - text: let the alerts channel know that the database is back
    args: { channel: alerts, text: The database is back. }
  - { text: "put a note in #ops saying deploys are frozen", args: { channel: ops, text: Deploys are frozen. } }
  - { text: "I want to announce something in #general", args: { channel: general } }
  - send a message to another channel
  - announce in the general channel that lunch is here
  - post a notice to the ops channel
  - "tell everyone in #announcements that the release is out"
  - share this update in the team channel
  - 在公告频道发一条消息
cases:
  - { text: "tell #alerts that the disk is full", args: { channel: alerts, text: the disk is full } }
  - "give everyone in #general a heads-up about the fire drill"
  - share on Discord that the release is out
  - can you write in the ops channel that I am on call
  - broadcast to our Slack room that standup is moved
  - "drop a line in #random, cake in the kitchen"
  - "在 #general 频道发一条消息说会议取消了"
  - schreib in den Kanal alerts, dass der Server wieder läuft
# No approval follows, so these take only words that are plainly the text itself.
patterns:
  - >-
    (?:please\s+)?(?:post|say|announce|send)\s+(?:a\s+message\s+)?(?:in|to)\s+(?<channel>#[^\s:,]+)(?:\s*:\s*|\s+(?:that|saying)\s+)(?<text>\S.*)
  - >-
    (?:please\s+)?(?:post|say|announce)\s+(?:in|to)\s+(?<channel>#[^\s:,]+)\s+(?!(?:about|a|an|the|what|that|this|it|my|our|and|or|in|at|if|when|channel|on|every|each|next|later|after|before|today|tonight|tomorrow|(?:mon|tues|wednes|thurs|fri|satur|sun)days?)\b|#)(?<text>\S.*)
  - >-
    (?:please\s+)?(?:post|announce)\s+(?:in|to)\s+(?:the\s+)?(?<channel>#?[\w-]+)(?:\s+channel)?:\s+(?<text>\S.*)
  - >-
    (?:please\s+)?tell\s+(?<channel>#[^\s:,]+)(?:\s*:\s*|\s+that\s+)(?<text>\S.*)
  - >-
    (?:please\s+)?(?:post|say|announce|send)\s+["“](?<text>.+)["”]\s+(?:in|to)\s+(?<channel>#[^\s:,.]+)\.?
effect: write
requires: { settings: [channels] }
access: { channels: "${settings.channels}" }
